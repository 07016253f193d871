package io.shmsketch.examples.recipes;

import io.shmsketch.SketchFullException;
import io.shmsketch.exact.RateDecision;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.ObjLongConsumer;

/** Holds each client to its tier's limits over all servers. Any number of threads may share it. */
public class Throttle {
  public static final RateLimit FREE =
      RateLimit.of(2, Duration.ofMinutes(1)).and(RateLimit.quota(1000, Duration.ofDays(1)));
  public static final RateLimit PAID =
      RateLimit.of(100, Duration.ofSeconds(1)).and(RateLimit.quota(500_000, Duration.ofDays(1)));

  private final RateLimiter limits;

  public Throttle(SketchStore store) throws IOException {
    limits = store.openOrCreate("limits", RateLimiter.spec(10_000).textKeys());
  }

  /** Sets a response's headers, and returns its status, which is 200 if the request may go on. */
  public int admit(String client, RateLimit tier, ObjLongConsumer<String> headers) {
    RateDecision decision = new RateDecision();
    try {
      limits.tryAcquire(client, 1, tier, decision);
    } catch (SketchFullException flooded) {
      return 503; // Only a client that the limiter does not hold gets here.
    }
    headers.accept("X-RateLimit-Limit", decision.limit());
    headers.accept("X-RateLimit-Remaining", decision.remaining());
    headers.accept("X-RateLimit-Reset", seconds(decision.millisToReset()));
    if (decision.granted()) {
      return 200;
    }
    headers.accept("Retry-After", seconds(decision.millisToWait()));
    return 429;
  }

  /** Rounds up, so that a client that waits so long is not early. */
  private static long seconds(long millis) {
    return -Math.floorDiv(-millis, 1000);
  }

  public static void main(String[] args) throws IOException {
    try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
      Throttle throttle = new Throttle(store);
      for (int i = 1; i < args.length; i++) {
        StringBuilder headers = new StringBuilder();
        RateLimit tier = args[i].startsWith("paid-") ? PAID : FREE;
        int status =
            throttle.admit(args[i], tier, (name, n) -> headers.append(" " + name + ": " + n));
        System.out.println(args[i] + " " + status + headers);
      }
    }
  }
}
