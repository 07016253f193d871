/** The commands on HyperLogLogs, and those of Redis's Bloom module. */
package io.shmsketch.server.internal.command.sketch;
