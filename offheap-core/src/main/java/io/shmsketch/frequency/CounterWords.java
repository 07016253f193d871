package io.shmsketch.frequency;

import io.shmsketch.internal.memory.Memory;
import java.util.stream.LongStream;

/**
 * Words of memory as counters, which stop at {@link Long#MAX_VALUE}. A negative word reads as that.
 */
final class CounterWords {
  /** 2^32 adds of this weight would have to be in flight at once for a counter to wrap. */
  private static final long MAX_FETCH_ADD = 1L << 31;

  private CounterWords() {}

  static long read(Memory memory, long offset) {
    return Counts.clamp(memory.getPlain(offset));
  }

  static void add(Memory memory, long offset, long weight) {
    if (weight > MAX_FETCH_ADD || memory.getPlain(offset) < 0) {
      addSaturating(memory, offset, weight);
    } else {
      memory.getAndAdd(offset, weight); // ignoring the result lets the processor run on
    }
  }

  static void addSaturating(Memory memory, long offset, long weight) {
    long seen;
    do {
      seen = memory.getVolatile(offset);
    } while (!memory.compareAndSet(offset, seen, Counts.plus(Counts.clamp(seen), weight)));
  }

  static void addAll(Memory target, Memory source, long from, long cells) {
    source.requireOpen();
    for (long offset = from; offset < from + cells * Long.BYTES; offset += Long.BYTES) {
      long weight = read(source, offset);
      if (weight != 0) {
        add(target, offset, weight);
      }
    }
  }

  static long sum(Memory memory, long from, long cells) {
    memory.requireOpen();
    long sum = 0;
    for (long cell = 0; cell < cells; cell++) {
      sum = Counts.plus(sum, read(memory, from + cell * Long.BYTES));
    }
    return sum;
  }

  /** Returns the share of the counters that are not zero. */
  static double fill(Memory memory, long from, long cells) {
    long used =
        LongStream.range(0, cells).filter(i -> read(memory, from + i * Long.BYTES) != 0).count();
    return (double) used / (double) cells;
  }
}
