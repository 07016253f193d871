package io.shmsketch.internal.table;

import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The random choices of one table. They are seeded while a copy is being filled, so that two
 * exports of the same table are the same bytes.
 */
public final class Dice {
  private @Nullable SplittableRandom seeded;

  Dice() {}

  public long below(long bound) {
    return seeded == null ? ThreadLocalRandom.current().nextLong(bound) : seeded.nextLong(bound);
  }

  void setRepeatable(boolean repeatable) {
    seeded = repeatable ? new SplittableRandom(0) : null;
  }
}
