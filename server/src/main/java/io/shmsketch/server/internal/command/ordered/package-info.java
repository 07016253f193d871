/** The commands on sorted sets. */
package io.shmsketch.server.internal.command.ordered;
