/** The subcommands that read keys, and may run for as long as their input lasts. */
package io.shmsketch.cli.command.stream;
