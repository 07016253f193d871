package io.shmsketch.cli.command.summarize;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** What the tables of one run share: room to grow into, counted in keys, and their hash's seed. */
final class Budget {
  /** Keys come from strangers, who must not be able to choose ones that collide. */
  private final long seed;

  private final AtomicLong keysLeft;

  Budget(long keys) {
    this(ThreadLocalRandom.current().nextLong(), keys);
  }

  private Budget(long seed, long keys) {
    this.seed = seed;
    this.keysLeft = new AtomicLong(keys);
  }

  /** Returns a budget with the same seed, which never runs out. */
  Budget unlimited() {
    return new Budget(seed, Long.MAX_VALUE);
  }

  long seed() {
    return seed;
  }

  /** Takes room for some keys. Once this has refused, it refuses every table. */
  boolean take(int keys) {
    return keysLeft.get() >= 0 && keysLeft.addAndGet(-keys) >= 0;
  }
}
