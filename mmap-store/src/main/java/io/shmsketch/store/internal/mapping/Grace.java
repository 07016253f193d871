package io.shmsketch.store.internal.mapping;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Closes what is left of retired files a minute later, since threads may have picked them up just
 * before. They are held weakly meanwhile, so that a collection can free them sooner.
 *
 * <p>The minute is counted in the housekeeper's ticks, and so stands still while the process is
 * stopped.
 */
public final class Grace {
  private static final long TICKS = 60_000 / Housekeeper.TICK_MILLIS;

  private static final List<Entry<?>> WAITING = new ArrayList<>();
  private static long now;
  private static boolean ticking;

  private record Entry<T>(WeakReference<T> target, Predicate<T> close, long since) {
    /** Returns whether it is gone. */
    boolean tryClose() {
      T open = target.get();
      return open == null || close.test(open);
    }
  }

  private Grace() {}

  /**
   * Has something closed later.
   *
   * @param close must not hold on to the target; it returns false to be asked again
   */
  public static synchronized <T> void closeLater(T target, Predicate<T> close) {
    WAITING.add(new Entry<>(new WeakReference<>(target), close, now));
    if (!ticking) {
      ticking = true;
      Housekeeper.repeat(Grace::tick);
    }
  }

  /** Ends every grace now. */
  public static void closeAll() {
    closeOlderThan(0);
  }

  private static boolean tick() {
    closeOlderThan(TICKS);
    synchronized (Grace.class) {
      now++;
      ticking = !WAITING.isEmpty();
      return ticking;
    }
  }

  private static void closeOlderThan(long ticks) {
    for (int i = 0; ; i++) {
      Entry<?> entry;
      synchronized (Grace.class) {
        if (i >= WAITING.size() || now - WAITING.get(i).since < ticks) {
          return;
        }
        entry = WAITING.get(i);
      }
      if (entry.tryClose()) {
        synchronized (Grace.class) {
          WAITING.remove(entry);
          i--;
        }
      }
    }
  }
}
