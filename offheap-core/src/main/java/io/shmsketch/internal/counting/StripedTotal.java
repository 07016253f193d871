package io.shmsketch.internal.counting;

import io.shmsketch.internal.memory.Memory;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.BitUtil;

/**
 * A count that every writer adds to, as the sum of several words on cache lines of their own. All
 * threads start on the first word. When one meets a rival there, its handle deals the words out to
 * its threads afresh.
 */
public final class StripedTotal {
  private static final int STRIPE_BITS = 3;
  public static final int BYTES = BitUtil.CACHE_LINE_LENGTH << STRIPE_BITS;

  private final Memory memory;
  private final long base;

  /**
   * Multiplies a thread's id to pick its word. Any value will do, so threads share it unordered.
   */
  private long dealer;

  public StripedTotal(Memory memory, long base) {
    this.memory = memory;
    this.base = base;
  }

  public void add(long weight) {
    if (memory.seat() != null) {
      CounterWords.addAlone(memory, base, weight);
    } else {
      addAmongRivals(weight);
    }
  }

  private void addAmongRivals(long weight) {
    while (true) {
      long stripe = (Thread.currentThread().getId() * dealer) >>> -STRIPE_BITS;
      long at = base + stripe * BitUtil.CACHE_LINE_LENGTH;
      long seen = memory.getToUpdate(at);
      if (memory.compareAndSetAtomically(at, seen, Counts.plus(seen, weight))) {
        return;
      }
      dealer = ThreadLocalRandom.current().nextLong();
    }
  }

  public long get() {
    memory.requireOpen();
    long sum = 0;
    for (int at = 0; at < BYTES; at += BitUtil.CACHE_LINE_LENGTH) {
      sum = Counts.plus(sum, Counts.clamp(memory.getVolatile(base + at)));
    }
    return sum;
  }
}
