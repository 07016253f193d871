/** The sockets, and each client's turns on the event loop. */
package io.shmsketch.server.internal.net;
