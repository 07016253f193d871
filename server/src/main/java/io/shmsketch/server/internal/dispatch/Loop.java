package io.shmsketch.server.internal.dispatch;

import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** The server's one thread, which clients and chores take turns on. */
public final class Loop {
  /** How long one client or chore may go on before the others have a turn. */
  private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final EventExecutor executor;

  public Loop(EventExecutor executor) {
    this.executor = executor;
  }

  public static boolean isTurnOver(long beganNanos) {
    return System.nanoTime() - beganNanos > TURN_NANOS;
  }

  /**
   * Runs a task after the sockets have been looked at, unless the server has stopped. A task that
   * was merely queued would run before that. Any thread may call this.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // the tasks report their own failures
  public void later(Runnable task) {
    try {
      executor.schedule(task, 0, TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException stopped) {
      // Nobody is left to answer.
    }
  }
}
