package io.shmsketch.testkit;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Counts the bytes that a call allocates. */
public final class Allocations {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final int ROUNDS = 100;
  private static final int CALLS = 300;
  private static final int THREADS_PER_ROUND = 10;

  private Allocations() {}

  /**
   * Returns the bytes allocated by many calls, in the first round with none, or else the best.
   * Linking and compiling allocate a little in early rounds.
   */
  public static long of(Runnable action) {
    long least = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS && least > 0; round++) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int call = 0; call < CALLS; call++) {
        action.run();
      }
      least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  /** Returns whether this JVM has virtual threads. */
  public static boolean hasVirtualThreads() {
    return Runtime.version().feature() >= 21;
  }

  /**
   * Returns the bytes allocated by the only call of a new virtual thread: none if many threads in a
   * row allocate none, or else the best round's sum. The JVM counts them on the carrier threads.
   */
  public static long onNewVirtualThreads(Runnable action) {
    runOnVirtualThread(action); // so that a carrier exists
    long least = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS && least > 0; round++) {
      long[] sum = new long[1];
      for (int thread = 0; thread < THREADS_PER_ROUND; thread++) {
        runOnVirtualThread(() -> sum[0] += onCarrier(action));
      }
      least = Math.min(least, sum[0]);
    }
    return least;
  }

  /** A virtual thread's description ends with the name of the thread that carries it. */
  private static long onCarrier(Runnable action) {
    String description = Thread.currentThread().toString();
    long carrier =
        Arrays.stream(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
            .filter(info -> info != null && description.endsWith("@" + info.getThreadName()))
            .findAny()
            .orElseThrow()
            .getThreadId();
    long first = THREADS.getThreadAllocatedBytes(carrier);
    long before = THREADS.getThreadAllocatedBytes(carrier);
    action.run();
    long after = THREADS.getThreadAllocatedBytes(carrier);
    return Math.abs((after - before) - (before - first)); // less what a reading itself allocates
  }

  private static void runOnVirtualThread(Runnable action) {
    FutureTask<?> task = new FutureTask<>(action, true);
    try {
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
      task.get();
    } catch (ReflectiveOperationException | InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }
}
