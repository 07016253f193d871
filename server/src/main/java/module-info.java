import org.jspecify.annotations.NullMarked;

/** Serves a store over the Redis protocol. */
@NullMarked
module io.shmsketch.server {
  requires transitive io.shmsketch.store;
  requires io.netty.buffer;
  requires io.netty.common;
  requires io.netty.transport;

  exports io.shmsketch.server;
}
