import org.jspecify.annotations.NullMarked;

/** Bucket4j's buckets in an exact map, which the processes of a host share. */
@NullMarked
module io.shmsketch.bucket4j {
  requires transitive io.github.bucket4j.core;
  requires transitive io.shmsketch.store;

  exports io.shmsketch.bucket4j;
}
