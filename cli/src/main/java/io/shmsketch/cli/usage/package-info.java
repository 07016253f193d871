/**
 * Declares what a subcommand takes, and reads a command line accordingly.
 *
 * <p>Two libraries work from the same declarations. Commons CLI reads a well-formed line, because
 * it starts in a fifth of picocli's time. Picocli is loaded only when there is something to tell
 * the user: a help page, a completion script, or what is wrong with the line.
 */
package io.shmsketch.cli.usage;
