/** The standard streams: results, messages, progress and the exit status. */
package io.shmsketch.cli.output;
