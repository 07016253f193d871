package io.shmsketch.store.internal.mapping;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Runs calls on threads that nobody interrupts. A {@code FileChannel} closes itself, for all its
 * users, when it meets a thread whose interrupt flag is set. Callers of this library may have that
 * flag, so they wait here while another thread makes the call, and they keep the flag.
 */
public final class Uninterruptible {
  private static final int IDLE_SECONDS = 5;
  private static final ExecutorService THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> Housekeeper.daemon("shmsketch-io", task));

  private Uninterruptible() {}

  public static <R> R call(Callable<R> call) throws IOException {
    Future<R> result = THREADS.submit(call);
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return result.get();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public static void sleep(long millis) throws IOException {
    call(
        () -> {
          Thread.sleep(millis);
          return millis;
        });
  }
}
