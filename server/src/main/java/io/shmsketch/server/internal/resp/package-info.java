/** RESP, the Redis protocol, in versions 2 and 3: requests from bytes, and replies to bytes. */
package io.shmsketch.server.internal.resp;
