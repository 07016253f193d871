/** The subcommand that serves a store over the Redis protocol. */
package io.shmsketch.cli.command.serve;
