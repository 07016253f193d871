/** What a Redis key stands for in a store, and when it expires. */
package io.shmsketch.server.internal.keyspace;
