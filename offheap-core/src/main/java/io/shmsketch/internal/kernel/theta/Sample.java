package io.shmsketch.internal.kernel.theta;

import java.util.Arrays;

/**
 * All the hashes of a set that lie below a threshold, theta, in ascending order. It is immutable.
 * Two samples that are cut to the same theta have chosen the same keys, so an operation on them
 * gives the sample of that operation on the whole sets.
 */
public final class Sample {
  /** The theta of a sample that has every key. */
  public static final long ALL = Long.MAX_VALUE;

  private final long[] hashes;
  private final long theta;

  private Sample(long[] hashes, long theta) {
    this.hashes = hashes;
    this.theta = theta;
  }

  /** Returns the sample of the distinct hashes below theta. It reorders the array. */
  public static Sample of(long[] hashes, long theta) {
    Arrays.sort(hashes);
    int size = 0;
    for (long hash : hashes) {
      if (hash < theta && (size == 0 || hash != hashes[size - 1])) {
        hashes[size++] = hash;
      }
    }
    return new Sample(Arrays.copyOf(hashes, size), theta);
  }

  public int size() {
    return hashes.length;
  }

  public long hash(int index) {
    return hashes[index];
  }

  public long theta() {
    return theta;
  }

  /** Returns whether the set is known to have no keys, and not just to have none in the sample. */
  public boolean isOfEmptySet() {
    return hashes.length == 0 && theta == ALL;
  }

  public Sample union(Sample other) {
    long[] both = Arrays.copyOf(hashes, size() + other.size());
    System.arraycopy(other.hashes, 0, both, size(), other.size());
    return of(both, Math.min(theta, other.theta));
  }

  public Sample intersection(Sample other) {
    return other.isOfEmptySet() ? other : select(other, true);
  }

  public Sample difference(Sample other) {
    return select(other, false);
  }

  /** Keeps the hashes that the other sample has, or those that it lacks. */
  private Sample select(Sample other, boolean shared) {
    if (isOfEmptySet()) {
      return this;
    }
    long common = Math.min(theta, other.theta);
    long[] kept = new long[size()];
    int size = 0;
    for (int mine = 0, theirs = 0; mine < size() && hashes[mine] < common; mine++) {
      while (theirs < other.size() && other.hashes[theirs] < hashes[mine]) {
        theirs++;
      }
      if ((theirs < other.size() && other.hashes[theirs] == hashes[mine]) == shared) {
        kept[size++] = hashes[mine];
      }
    }
    return new Sample(Arrays.copyOf(kept, size), common);
  }
}
