package io.shmsketch.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs tasks on threads that start together. */
public final class Race {
  /** One thread's work, given its number. */
  public interface Task {
    void run(int thread) throws Exception;
  }

  private Race() {}

  /** Waits for all threads, and rethrows a failure. */
  public static void run(int threads, Task task) {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    CyclicBarrier start = new CyclicBarrier(threads);
    try {
      List<Callable<Boolean>> calls = new ArrayList<>();
      for (int i = 0; i < threads; i++) {
        int thread = i;
        calls.add(
            () -> {
              start.await();
              task.run(thread);
              return true;
            });
      }
      for (Future<Boolean> result : pool.invokeAll(calls)) {
        result.get();
      }
    } catch (ExecutionException | InterruptedException e) {
      throw new AssertionError(e.getCause() == null ? e : e.getCause());
    } finally {
      pool.shutdownNow();
    }
  }
}
