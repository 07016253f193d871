/**
 * Declares what a subcommand takes. The parser, the help pages and the completion script all work
 * from those declarations. Commons CLI does the parsing, since it adds almost nothing to start-up.
 */
package io.shmsketch.cli.usage;
