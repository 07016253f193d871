/** The subcommand that describes its input in one pass, with no sketch file. */
package io.shmsketch.cli.command.summarize;
