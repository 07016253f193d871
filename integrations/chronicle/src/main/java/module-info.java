import org.jspecify.annotations.NullMarked;

/** Chronicle Bytes as a key, as the home of a sketch, and as an export target. */
@NullMarked
module io.shmsketch.chronicle {
  requires transitive chronicle.bytes;
  requires transitive io.shmsketch.core;
  requires chronicle.core;

  exports io.shmsketch.chronicle;
}
