package io.shmsketch.examples.recipes;

import io.shmsketch.exact.RateLimiter;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Holds each client to one rate over all servers. Any number of threads may share it. */
public class Throttle {
  private static final int ACTIVE_CLIENTS = 100_000;

  private final RateLimiter limits;

  public Throttle(SketchStore store, long permits, Duration period) throws IOException {
    limits =
        store.openOrCreate("limits", RateLimiter.spec(ACTIVE_CLIENTS, permits, period).textKeys());
  }

  /** Returns 0 if the request may go on, and otherwise the seconds for a Retry-After header. */
  public long admit(String client, int cost) {
    if (limits.tryAcquire(client, cost)) {
      return 0;
    }
    return 1 + limits.millisToWait(client, cost) / 1000;
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      Throttle throttle = new Throttle(store, 2, Duration.ofHours(1));
      for (int i = 1; i < args.length; i++) {
        long wait = throttle.admit(args[i], 1);
        System.out.println(args[i] + (wait == 0 ? ": 200" : ": 429, Retry-After " + wait));
      }
    }
  }
}
