package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.KeyView;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** What can be read from a summary of either layout. {@link SpaceSaving} explains the terms. */
public interface Summary {
  /** A key as stored: its count lacks the shift. */
  @SuppressWarnings("ArrayRecordComponent") // never compared or changed
  record Held(byte[] key, long count, long certain) {}

  /** The fields, read together. */
  record Totals(long total, long floor, long shift) {
    long shifted(long count) {
      return Counts.plus(count, shift);
    }
  }

  int capacity();

  /** Returns the number of keys held, which may be above the capacity. */
  int size();

  long total();

  /** Returns the floor with the shift, which is the most that a key not held can have. */
  long errorBound();

  Totals totals();

  long estimate(KeyView key);

  /**
   * Passes on the keys whose stored counts are wanted, while writers go on. It meets every key that
   * stays throughout, and may twice meet one that leaves and comes back. A key that it misses was
   * evicted, so totals that are read afterwards have a floor that covers it.
   */
  void scan(LongPredicate wanted, Consumer<Held> sink);

  /** Throws {@link io.shmsketch.SketchDamagedException} if an invariant is broken. */
  void verify();
}
