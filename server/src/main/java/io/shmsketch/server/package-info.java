/** A server that lets programs outside the JVM share a store, through any Redis client. */
package io.shmsketch.server;
