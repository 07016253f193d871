package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.memory.Memory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Closes the memory of a retired file a minute later, since threads may have picked it up just
 * before. It is held weakly meanwhile, so that a collection can free it sooner.
 *
 * <p>The minute is counted in the housekeeper's ticks, and so stands still while the process is
 * stopped. It is cut short when resources are.
 */
public final class Grace {
  /** The time that a call in progress has to finish, however short resources are. */
  static final long LEAST_MILLIS = Housekeeper.TICK_MILLIS;

  private static final long TICKS = 60_000 / Housekeeper.TICK_MILLIS;

  /** Each may keep descriptors open. */
  private static final int MAX_FILES = 512;

  /** The oldest is first. */
  private static final List<Entry> WAITING = new ArrayList<>();

  private static long now;
  private static boolean ticking;

  private record Entry(
      WeakReference<Memory> memory, BooleanSupplier isIdle, long tick, long nanos) {
    boolean hasHadLeast() {
      return System.nanoTime() - nanos >= TimeUnit.MILLISECONDS.toNanos(LEAST_MILLIS);
    }
  }

  private Grace() {}

  /** Has memory closed later, at a moment when no long call is reading it. */
  public static synchronized void closeLater(Memory memory, BooleanSupplier isIdle) {
    WAITING.add(new Entry(new WeakReference<>(memory), isIdle, now, System.nanoTime()));
    if (!ticking) {
      ticking = true;
      Housekeeper.repeat(Grace::tick);
    }
  }

  /** Closes all that may be closed now, and returns whether more may be in a moment. */
  public static boolean cutShort() {
    close(Entry::hasHadLeast);
    synchronized (Grace.class) {
      return !WAITING.isEmpty() && !WAITING.get(WAITING.size() - 1).hasHadLeast();
    }
  }

  private static boolean tick() {
    close(Grace::isDue);
    synchronized (Grace.class) {
      now++;
      ticking = !WAITING.isEmpty();
      return ticking;
    }
  }

  private static boolean isDue(Entry entry) {
    return now - entry.tick >= TICKS || (WAITING.size() > MAX_FILES && entry.hasHadLeast());
  }

  /** A close tells listeners, so it is made outside the lock. */
  private static void close(Predicate<Entry> isDue) {
    for (Entry entry = take(isDue); entry != null; entry = take(isDue)) {
      Memory memory = entry.memory.get();
      if (memory != null) {
        memory.close();
      }
    }
  }

  private static synchronized @Nullable Entry take(Predicate<Entry> isDue) {
    for (int i = 0; i < WAITING.size() && isDue.test(WAITING.get(i)); i++) {
      if (WAITING.get(i).isIdle.getAsBoolean()) {
        return WAITING.remove(i);
      }
    }
    return null;
  }
}
