package io.shmsketch.internal.kernel.quantile;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.memory.Memory;

/**
 * A 64-bit counter for each bucket, from {@code base}. Recording a value is one fetch-add, so it is
 * wait-free, and a killed writer has recorded its value or has not. No total, sum or extreme is
 * kept, since every writer would contend for it.
 *
 * <p>The total can never overflow. Single values would take centuries to add 2^62 to it. Larger
 * counts are refused if they would take a bucket past its equal share of the other 2^62.
 *
 * @param counters one more than the buckets if the last counts the values under the range, which
 *     are read as part of the bucket of zero
 */
public record BucketCounts(Memory memory, long base, BucketScale scale, int counters) {
  public static long bytes(int buckets) {
    return (long) buckets * Long.BYTES;
  }

  /** This is static so that a handle, which has just used its memory, need not check it again. */
  public static void increment(Memory memory, long base, int bucket) {
    memory.addUnordered(base + bytes(bucket), 1);
  }

  public void add(int bucket, long count) {
    long seen;
    do {
      seen = countWithRoom(bucket, count);
    } while (!memory.compareAndSet(offset(bucket), seen, seen + count));
  }

  private long countWithRoom(int bucket, long count) {
    long seen = memory.getVolatile(offset(bucket));
    long limit = (1L << 62) / counters;
    if (count > limit - seen) {
      throw new UpdateRefusedException(
          "a count or a merge cannot take a bucket past " + limit + " values");
    }
    return seen;
  }

  public void read(Reading reading) {
    long underRange = underRange();
    reading.clear();
    for (int bucket = 0, buckets = scale.buckets(); bucket < buckets; bucket++) {
      reading.append(bucket, 0, count(bucket) + (bucket == scale.zero() ? underRange : 0));
    }
  }

  public long underRange() {
    memory.refresh();
    return counters > scale.buckets() ? count(scale.buckets()) : 0;
  }

  /** Adds the counts of another sketch, after checking that all of them fit. */
  public void merge(BucketCounts source) {
    source.memory.requireOpen();
    for (int counter = 0; counter < source.counters; counter++) {
      long count = source.count(counter);
      if (count != 0) {
        countWithRoom(counter < counters ? counter : scale.zero(), count);
      }
    }
    for (int counter = 0; counter < source.counters; counter++) {
      long count = source.count(counter);
      if (count != 0) {
        add(counter < counters ? counter : scale.zero(), count);
      }
    }
  }

  private long count(int counter) {
    long count = memory.getPlain(offset(counter));
    if (count < 0) {
      throw new SketchDamagedException("an impossible count of values");
    }
    return count;
  }

  private long offset(int bucket) {
    return base + bytes(bucket);
  }
}
