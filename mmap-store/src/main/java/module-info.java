import org.jspecify.annotations.NullMarked;

/** Sketches in memory-mapped files that several processes share. */
@NullMarked
module io.shmsketch.store {
  requires transitive io.shmsketch.core;
  requires jdk.unsupported;

  exports io.shmsketch.store;
}
