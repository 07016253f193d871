/** The entry point of the {@code shmsketch} command, which lists the subcommands and runs one. */
package io.shmsketch.cli;
