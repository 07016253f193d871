/** The subcommands that print what a sketch holds, and change nothing. */
package io.shmsketch.cli.command.inspect;
