package io.shmsketch.examples;

import io.shmsketch.exact.RateLimit;
import io.shmsketch.examples.recipes.InFlight;
import io.shmsketch.examples.recipes.Replies;
import io.shmsketch.examples.recipes.RiskLimit;
import io.shmsketch.examples.recipes.Throttle;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * One of the servers that {@link ExactRecipesTest} races. Each takes steps until it is told to
 * stop, and tallies them in a file of plain counters. The first stalls at the worst moment, to be
 * killed there.
 */
record Racer(SketchStore store, SharedLongs tally, int number) {
  static final int RACERS = 3;

  // The places in the tally. Each racer counts its steps at its own number.
  static final int STOP = RACERS;
  static final int GRANTED = STOP + 1;
  static final int REFUSED = STOP + 2;
  static final int FAULTS = STOP + 3;
  private static final int HELD = STOP + 4;

  /** The first racer stalls after so many steps. */
  static final int STEPS = 2000;

  /** Only the lease that a kill abandons is short, so that a slow machine changes no outcome. */
  static final Duration SHORT_LEASE = Duration.ofMillis(50);

  static final Duration LONG_LEASE = Duration.ofHours(1);

  static final int REQUESTS = 2 * STEPS;
  static final int PER_MILLISECOND = 20;
  static final int BURST = 100;
  static final int QUOTA = 6000;
  static final int CAP = 2;
  static final long LIMIT = 1000;
  static final long ABANDONED_ORDER = -1;

  /** The quota's period is a century, so that no test runs across its end. */
  static final RateLimit TIER =
      RateLimit.of(PER_MILLISECOND, Duration.ofMillis(1), BURST)
          .and(RateLimit.quota(QUOTA, Duration.ofDays(36_500)));

  private interface Step {
    void take(long step) throws IOException;
  }

  public static void main(String[] args) throws IOException {
    Path directory = Path.of(args[0]);
    try (SketchStore store = SketchStore.open(directory)) {
      Racer racer = new Racer(store, tallyIn(directory), Integer.parseInt(args[1]));
      switch (args[2]) {
        case "Replies" -> racer.respond();
        case "Throttle" -> racer.throttle();
        case "InFlight" -> racer.runRequests();
        default -> racer.trade();
      }
    }
  }

  static SharedLongs tallyIn(Path directory) throws IOException {
    return new SharedLongs(directory.resolve("tally"));
  }

  /** All get the same requests, and each response names the racer that did the work. */
  private void respond() throws IOException {
    Replies replies = new Replies(store, LONG_LEASE);
    StringBuilder responses = new StringBuilder();
    race(
        step -> {
          Optional<String> response = Optional.empty();
          while (step < REQUESTS && response.isEmpty()) {
            response = replies.respond("request-" + step, this::work);
          }
          response.ifPresent(responses::append);
        },
        step -> new Replies(store, SHORT_LEASE).respond("abandoned", Racer::stall));
    System.out.println(responses);
  }

  private String work() {
    count(GRANTED, true);
    return Integer.toString(number);
  }

  /** The first racer has no worst moment, and is killed wherever it is. */
  private void throttle() throws IOException {
    Throttle throttle = new Throttle(store);
    race(
        step -> {
          count(throttle.admit("greedy", TIER, (name, n) -> {}) == 200 ? GRANTED : REFUSED, true);
          if (step < BURST / RACERS) {
            count(FAULTS, throttle.admit("polite", TIER, (name, n) -> {}) != 200);
          }
        },
        step -> System.out.println("stalled"));
  }

  private void runRequests() throws IOException {
    InFlight inFlight = new InFlight(store, CAP, LONG_LEASE);
    InFlight briefly = new InFlight(store, CAP, SHORT_LEASE);
    // Each request makes a second inside it, so that any two racers want more than the cap.
    Runnable inner = () -> hold(1, CAP, Thread::yield);
    Runnable outer =
        () -> hold(1, CAP, () -> count(inFlight.tryRun("ada", inner) ? GRANTED : REFUSED, true));
    race(
        step -> inFlight.tryRun("ada", outer),
        step -> {
          while (!briefly.tryRun("ada", Racer::stall)) {
            Thread.onSpinWait();
          }
        });
  }

  /** The racers' small orders always fit together, and no two of their large ones do. */
  private void trade() throws IOException {
    RiskLimit risk = new RiskLimit(store);
    race(
        step -> {
          long order = step * RACERS + number;
          count(FAULTS, risk.reserve("small", order, LIMIT + 1, LIMIT));
          count(FAULTS, !risk.reserve("small", order, LIMIT / RACERS, LIMIT));
          boolean accepted = risk.reserve("large", order, LIMIT / 2 + 1, LIMIT);
          count(accepted ? GRANTED : REFUSED, true);
          if (accepted) {
            hold(LIMIT / 2 + 1, LIMIT, Thread::yield);
            risk.release("large", order);
          }
          risk.release("small", order);
        },
        step -> {
          risk.reserve("small", ABANDONED_ORDER, LIMIT / RACERS, LIMIT);
          stall();
        });
  }

  private void race(Step usual, Step last) throws IOException {
    System.out.println("ready");
    ChildJvm.awaitGo();
    ChildJvm.exitWithParent();
    for (long step = 0; tally.get(STOP) == 0; step++) {
      (number == 0 && step == STEPS ? last : usual).take(step);
      count(number, true);
    }
  }

  /** Holds an amount during an action. It is a fault if all racers together hold too much. */
  private void hold(long amount, long most, Runnable action) {
    count(FAULTS, tally.getAndAdd(HELD, amount) + amount > most);
    action.run();
    tally.getAndAdd(HELD, -amount);
  }

  private void count(int place, boolean happened) {
    tally.getAndAdd(place, happened ? 1 : 0);
  }

  private static String stall() {
    System.out.println("stalled");
    while (true) {
      ChildJvm.awaitGo();
    }
  }
}
