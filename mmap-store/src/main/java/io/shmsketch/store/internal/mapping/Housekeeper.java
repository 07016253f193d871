package io.shmsketch.store.internal.mapping;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * The one background thread, which does small chores a few times a second. It makes no garbage
 * while nothing changes, and it ends when it has no chores. Sharing a sketch never depends on it.
 */
public final class Housekeeper {
  /** The time between two runs of a chore. */
  public static final long TICK_MILLIS = 400;

  /** Where the store reports what it did, or noticed, that no caller could be told. */
  private static final String LOGGER = "io.shmsketch.store";

  private static final Queue<BooleanSupplier> ARRIVALS = new ConcurrentLinkedQueue<>();
  private static boolean running;

  private Housekeeper() {}

  /** Runs a chore at every tick, until it returns false. */
  public static synchronized void repeat(BooleanSupplier chore) {
    ARRIVALS.add(chore);
    if (!running) {
      daemon("shmsketch-housekeeper", Housekeeper::run).start();
      running = true;
    }
  }

  public static void warn(String message) {
    System.getLogger(LOGGER).log(System.Logger.Level.WARNING, message);
  }

  static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  private static void run() {
    List<BooleanSupplier> chores = new ArrayList<>();
    do {
      Thread.interrupted(); // A flag that was left set would cut every pause short.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS));
      while (!ARRIVALS.isEmpty()) {
        chores.add(ARRIVALS.remove());
      }
      for (int i = chores.size() - 1; i >= 0; i--) { // An iterator would be garbage.
        if (isFinished(chores.get(i))) {
          chores.set(i, chores.get(chores.size() - 1));
          chores.remove(chores.size() - 1);
        }
      }
    } while (!chores.isEmpty() || goesOn());
  }

  private static boolean isFinished(BooleanSupplier chore) {
    try {
      return !chore.getAsBoolean();
    } catch (RuntimeException | InternalError e) { // The error is a fault in a truncated file.
      warn("a background check failed, and will be repeated: " + e);
      return false;
    } catch (LinkageError undeployed) { // The other chores may need no class that is missing.
      return true;
    }
  }

  private static synchronized boolean goesOn() {
    running = !ARRIVALS.isEmpty();
    return running;
  }
}
