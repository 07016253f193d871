package io.shmsketch.internal.counting;

import java.util.Arrays;
import java.util.Comparator;

/** A key that a sketch holds, with the least and the most that its true count can be. */
@SuppressWarnings("ArrayRecordComponent") // never changed, and compared only by the order below
public record HeldKey(byte[] key, long lower, long upper) {
  /** The order of a report: the highest upper bound first, and ties by the keys' bytes. */
  public static final Comparator<HeldKey> HIGHEST_FIRST =
      Comparator.comparingLong(HeldKey::upper)
          .reversed()
          .thenComparing(HeldKey::key, Arrays::compareUnsigned);
}
