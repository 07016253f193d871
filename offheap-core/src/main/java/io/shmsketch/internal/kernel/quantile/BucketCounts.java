package io.shmsketch.internal.kernel.quantile;

import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.memory.Memory;

/**
 * A 64-bit counter for each bucket, from {@code base}. Recording a value is one fetch-add, so it is
 * wait-free, and a killed writer has recorded its value or has not. No total, sum or extreme is
 * kept, since every writer would contend for it.
 *
 * <p>The total can never overflow. Single values would take centuries to add 2^62 to it. Larger
 * counts are refused if they would take a bucket past its equal share of the other 2^62.
 */
public record BucketCounts(Memory memory, long base, int buckets) {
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
    long limit = (1L << 62) / buckets;
    if (count > limit - seen) {
      throw new UpdateRefusedException(
          "a count or a merge cannot take a bucket past " + limit + " values");
    }
    return seen;
  }

  public void read(Reading reading) {
    memory.refresh();
    reading.clear();
    for (int bucket = 0; bucket < buckets; bucket++) {
      reading.append(bucket, 0, memory.getPlain(offset(bucket)));
    }
  }

  /** Adds a reading's counts, after checking that all of them fit. */
  public void merge(Reading source) {
    for (int entry = 0; entry < source.size(); entry++) {
      countWithRoom(source.bucket(entry), source.count(entry));
    }
    for (int entry = 0; entry < source.size(); entry++) {
      add(source.bucket(entry), source.count(entry));
    }
  }

  private long offset(int bucket) {
    return base + bytes(bucket);
  }
}
