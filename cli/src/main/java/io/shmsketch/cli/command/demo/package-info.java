/** The demonstration that several JVMs share a filter and survive a kill. */
package io.shmsketch.cli.command.demo;
