/** The commands on strings, hashes, sets and rate limits, and on keys of any type. */
package io.shmsketch.server.internal.command.exact;
