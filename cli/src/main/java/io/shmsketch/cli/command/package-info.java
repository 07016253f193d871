/**
 * The base classes and options that subcommands share. Each subpackage holds one kind of
 * subcommand.
 */
package io.shmsketch.cli.command;
