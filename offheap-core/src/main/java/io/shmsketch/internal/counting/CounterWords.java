package io.shmsketch.internal.counting;

import io.shmsketch.internal.memory.Memory;
import java.util.stream.LongStream;

/**
 * Treats words of memory as counters that stop at {@link Long#MAX_VALUE}. A fetch-add is much
 * faster than a CAS loop but cannot stop at a limit, so a counter may pass it and turn negative. A
 * negative word reads as the limit, and the next add puts it back there.
 */
public final class CounterWords {
  /** 2^32 adds of this weight would have to be in flight at once for a counter to wrap. */
  private static final long MAX_FETCH_ADD = 1L << 31;

  private CounterWords() {}

  public static long read(Memory memory, long offset) {
    return Counts.clamp(memory.getPlain(offset));
  }

  public static void add(Memory memory, long offset, long weight) {
    if (weight > MAX_FETCH_ADD || memory.getToUpdate(offset) < 0) {
      addSaturating(memory, offset, weight);
    } else {
      memory.getAndAdd(offset, weight); // ignoring the result lets the processor run on
    }
  }

  /** As {@link #add}, for a single writer that needs no order between its counters. */
  public static void addAlone(Memory memory, long offset, long weight) {
    long count = memory.getPlain(offset);
    memory.putAlone(offset, (count | (count + weight)) < 0 ? Long.MAX_VALUE : count + weight);
  }

  private static void addSaturating(Memory memory, long offset, long weight) {
    long seen;
    do {
      seen = memory.getVolatile(offset);
    } while (!memory.compareAndSet(offset, seen, Counts.plus(Counts.clamp(seen), weight)));
  }

  /** Adds the counters at {@code from} in the source to those at {@code to} in the target. */
  public static void addAll(Memory target, long to, Memory source, long from, long cells) {
    source.requireOpen();
    for (long at = 0; at < cells * Long.BYTES; at += Long.BYTES) {
      long weight = read(source, from + at);
      if (weight != 0) {
        add(target, to + at, weight);
      }
    }
  }

  public static long sum(Memory memory, long from, long cells) {
    memory.requireOpen();
    long sum = 0;
    long signs = 0; // A counter past the limit is negative, and so is the first sum that passes it.
    for (long cell = 0; cell < cells; cell++) {
      long count = memory.getPlain(from + cell * Long.BYTES);
      sum += count;
      signs |= count | sum;
    }
    return signs < 0 ? Long.MAX_VALUE : sum;
  }

  /** Returns the share of the counters that are not zero. */
  public static double fill(Memory memory, long from, long cells) {
    long used =
        LongStream.range(0, cells).filter(i -> read(memory, from + i * Long.BYTES) != 0).count();
    return (double) used / (double) cells;
  }
}
