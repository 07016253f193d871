import org.jspecify.annotations.NullMarked;

/** Micrometer meters that record into shared sketches, and a binder that publishes a store. */
@NullMarked
module io.shmsketch.micrometer {
  requires transitive io.shmsketch.store;
  requires transitive micrometer.core;

  exports io.shmsketch.micrometer;
}
