package io.shmsketch.examples;

import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Lets each client make at most 100 requests a minute, across several processes. They count
 * requests in one sliding window, whose size does not depend on the number of clients.
 */
public final class RateLimiter {
  private static final int LIMIT = 100;
  private static final int PROCESSES = 3;

  private final WindowedCountMinSketch requests;

  private RateLimiter(SketchStore store) throws IOException {
    requests =
        store.openOrCreate(
            "requests",
            WindowedCountMinSketch.spec(1e-4, 0.001, Duration.ofMinutes(1), 6).textKeys());
  }

  /** The estimate is never low, so the limit is never passed. Refused requests count too. */
  private boolean allows(String client) {
    return requests.addAndEstimate(client, 1) <= LIMIT;
  }

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
        RateLimiter limiter = new RateLimiter(store);
        System.out.println(IntStream.range(0, 1000).filter(i -> limiter.allows("greedy")).count());
        System.out.println(IntStream.range(0, 10).filter(i -> limiter.allows("polite")).count());
      }
      return;
    }
    try (Playground playground = new Playground()) {
      List<List<String>> counts =
          playground.runAll(RateLimiter.class, PROCESSES).stream()
              .map(out -> out.lines().toList())
              .toList();
      System.out.printf(
          "greedy: %d of %d allowed%n",
          counts.stream().mapToLong(c -> Long.parseLong(c.get(0))).sum(), 1000 * PROCESSES);
      System.out.printf(
          "polite: %d of %d allowed%n",
          counts.stream().mapToLong(c -> Long.parseLong(c.get(1))).sum(), 10 * PROCESSES);
    }
  }
}
