import org.jspecify.annotations.NullMarked;

/** Lock-free probabilistic data structures over direct memory. */
@NullMarked
module io.shmsketch.core {
  requires com.dynatrace.hash4j;
  requires transitive org.agrona;
  requires static transitive org.jspecify;

  exports io.shmsketch;
  exports io.shmsketch.cardinality;
  exports io.shmsketch.exact;
  exports io.shmsketch.frequency;
  exports io.shmsketch.handle;
  exports io.shmsketch.keyed;
  exports io.shmsketch.membership;
  exports io.shmsketch.ordered;
  exports io.shmsketch.quantile;
  exports io.shmsketch.internal.check to
      io.shmsketch.store,
      io.shmsketch.chronicle;
  exports io.shmsketch.internal.format to
      io.shmsketch.store,
      io.shmsketch.chronicle;
  exports io.shmsketch.internal.key to
      io.shmsketch.store,
      io.shmsketch.chronicle;
  exports io.shmsketch.internal.memory to
      io.shmsketch.store,
      io.shmsketch.chronicle;
  exports io.shmsketch.internal.type to
      io.shmsketch.store,
      io.shmsketch.chronicle;
}
