/** The subcommands that create, combine, copy and delete whole sketches. */
package io.shmsketch.cli.command.manage;
