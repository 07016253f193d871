package io.shmsketch.examples;

import static io.shmsketch.examples.Racer.ABANDONED_ORDER;
import static io.shmsketch.examples.Racer.BURST;
import static io.shmsketch.examples.Racer.CAP;
import static io.shmsketch.examples.Racer.FAULTS;
import static io.shmsketch.examples.Racer.GRANTED;
import static io.shmsketch.examples.Racer.LIMIT;
import static io.shmsketch.examples.Racer.LONG_LEASE;
import static io.shmsketch.examples.Racer.PER_MILLISECOND;
import static io.shmsketch.examples.Racer.QUOTA;
import static io.shmsketch.examples.Racer.RACERS;
import static io.shmsketch.examples.Racer.REFUSED;
import static io.shmsketch.examples.Racer.REQUESTS;
import static io.shmsketch.examples.Racer.SHORT_LEASE;
import static io.shmsketch.examples.Racer.STEPS;
import static io.shmsketch.examples.Racer.STOP;
import static io.shmsketch.examples.Racer.TIER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.entry;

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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The recipes on exact tables are right when three JVMs race, and one of them is killed. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ExactRecipesTest {
  private final List<ChildJvm> racers = new ArrayList<>();

  @TempDir Path directory;
  private SketchStore store;
  private SharedLongs tally;
  private long startMillis;

  @BeforeEach
  void open() throws IOException {
    store = SketchStore.open(directory);
    tally = Racer.tallyIn(directory);
  }

  @AfterEach
  void close() throws IOException {
    racers.forEach(ChildJvm::close);
    store.close();
  }

  @Test
  void retriesGetTheFirstResponseAndADeadClaimIsRetaken() throws IOException {
    List<String> responses =
        race(Replies.class, () -> Math.min(tally.get(1), tally.get(2)) >= REQUESTS);
    assertThat(responses.get(0)).hasSize(REQUESTS).isEqualTo(responses.get(1));
    assertThat(tally.get(GRANTED)).as("times that the work was done").isEqualTo(REQUESTS);

    Replies replies = new Replies(store, LONG_LEASE);
    await(() -> replies.respond("abandoned", () -> "second").isPresent());
    assertThat(replies.respond("abandoned", () -> "third")).contains("second");
  }

  @Test
  void aCallerThatOutlivesItsLeaseGivesTheResponseThatCameFirst() throws IOException {
    Replies replies = new Replies(store, SHORT_LEASE);
    Supplier<String> slowWork =
        () -> {
          await(() -> replies.respond("id", () -> "quick").isPresent());
          return "slow";
        };
    assertThat(replies.respond("id", slowWork)).contains("quick");
  }

  @Test
  void workThatFailsCanBeRetriedAtOnce() throws IOException {
    Replies replies = new Replies(store, LONG_LEASE);
    Supplier<String> failing =
        () -> {
          throw new IllegalStateException();
        };
    assertThatIllegalStateException().isThrownBy(() -> replies.respond("id", failing));
    assertThat(replies.respond("id", () -> "")).contains("");
  }

  @Test
  void aGreedyClientGetsItsQuotaAtItsRateAndAPoliteOneIsNeverRefused() throws IOException {
    race(
        Throttle.class,
        () -> {
          long granted = tally.get(GRANTED);
          long millis = System.currentTimeMillis() - startMillis;
          assertThat(granted).isLessThanOrEqualTo(BURST + PER_MILLISECOND * millis);
          return granted >= QUOTA - 1;
        });
    Throttle throttle = new Throttle(store);
    Map<String, Long> headers = new HashMap<>();
    long granted = tally.get(GRANTED);
    while (headers.getOrDefault("Retry-After", 0L) <= 1) {
      granted += throttle.admit("greedy", TIER, headers::put) == 200 ? 1 : 0;
    }
    assertThat(granted)
        .as("all but the permit that a kill may waste")
        .isBetween(QUOTA - 1L, (long) QUOTA);
    assertThat(headers)
        .containsEntry("X-RateLimit-Limit", (long) QUOTA)
        .containsEntry("X-RateLimit-Remaining", 0L)
        .containsEntry("X-RateLimit-Reset", headers.get("Retry-After"));

    RateLimit higherTier = RateLimit.quota(QUOTA + 10, Duration.ofDays(36_500));
    assertThat(throttle.admit("greedy", higherTier, headers::put)).isEqualTo(200);
    assertThat(headers).containsEntry("X-RateLimit-Remaining", 9L);
  }

  @Test
  void theCapHoldsAndAKilledHoldersPlaceComesBack() throws IOException {
    race(InFlight.class, () -> tally.get(GRANTED) > 0 && tally.get(REFUSED) > 0);
    InFlight inFlight = new InFlight(store, CAP, LONG_LEASE);
    await(() -> freePlaces(inFlight) >= CAP);
    assertThat(freePlaces(inFlight)).isEqualTo(CAP);
  }

  @Test
  void aRequestThatOutlivesItsLeaseLeavesItsSuccessorsPlaceAlone() throws IOException {
    InFlight inFlight = new InFlight(store, 1, LONG_LEASE);
    Thread successor = new Thread(() -> await(() -> inFlight.tryRun("ada", this::holdUntilStop)));
    new InFlight(store, 1, SHORT_LEASE)
        .tryRun(
            "ada",
            () -> {
              successor.start();
              await(() -> tally.get(GRANTED) > 0);
            });
    int free = freePlaces(inFlight);
    tally.set(STOP, 1);
    await(() -> !successor.isAlive());
    assertThat(free).isZero();
  }

  @Test
  void noOrderPassesTheLimitNoValidOneIsRefusedAndAKilledOneIsFound() throws IOException {
    race(RiskLimit.class, () -> tally.get(GRANTED) > 0 && tally.get(REFUSED) > 0);
    RiskLimit risk = new RiskLimit(store);
    assertThat(risk.openOrders("large")).isEmpty();
    assertThat(risk.reserve("small", ABANDONED_ORDER, LIMIT / RACERS, LIMIT)).isTrue();
    assertThat(risk.openOrders("small")).containsExactly(entry(ABANDONED_ORDER, LIMIT / RACERS));

    assertThat(risk.reserve("small", 1, LIMIT, LIMIT)).isFalse();
    risk.release("small", ABANDONED_ORDER);
    assertThat(risk.reserve("small", 1, LIMIT, LIMIT)).isTrue();
    risk.release("small", ABANDONED_ORDER);
    assertThat(risk.reserve("small", 2, 1, LIMIT)).isFalse();
    assertThat(risk.reserve("small", 1, LIMIT - 1, 0)).as("a partial fill").isTrue();
  }

  /**
   * Kills the first racer when it stalls. Stops the others when they have taken as many steps again
   * and a condition holds, and returns what they printed.
   */
  private List<String> race(Class<?> recipe, BooleanSupplier done) throws IOException {
    while (racers.size() < RACERS) {
      racers.add(ChildJvm.start(Racer.class, directory, racers.size(), recipe.getSimpleName()));
    }
    for (ChildJvm racer : racers) {
      racer.expect("ready");
    }
    startMillis = System.currentTimeMillis();
    for (ChildJvm racer : racers) {
      racer.go();
    }
    racers.get(0).expect("stalled");
    racers.get(0).kill();
    List<ChildJvm> survivors = racers.subList(1, RACERS);
    long steps = Math.max(tally.get(1), tally.get(2)) + STEPS;
    await(
        () -> {
          survivors.forEach(ChildJvm::requireAlive);
          return tally.get(FAULTS) > 0
              || (done.getAsBoolean() && Math.min(tally.get(1), tally.get(2)) >= steps);
        });
    tally.set(STOP, 1);
    List<String> printed = survivors.stream().map(ChildJvm::finish).toList();
    assertThat(tally.get(FAULTS)).as("wrong answers that the racers saw").isZero();
    return printed;
  }

  private void holdUntilStop() {
    tally.set(GRANTED, 1);
    await(() -> tally.get(STOP) > 0);
  }

  private static int freePlaces(InFlight inFlight) {
    int[] taken = {0};
    inFlight.tryRun("ada", () -> taken[0] = 1 + freePlaces(inFlight));
    return taken[0];
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.currentThread().isInterrupted()).as("timed out").isFalse();
      LockSupport.parkNanos(1_000_000);
    }
  }
}
