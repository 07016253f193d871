package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Java, Python and Node race for one set and one limit, while the server is stopped, killed and
 * restarted.
 *
 * <p>Each racer adds the current millisecond to the set, so all go for the same number at once, and
 * the winner asks for a permit. A kill can swallow the reply to one command of each script, which
 * the script reports as unknown. Apart from those, every number and every permit must have gone to
 * exactly one racer.
 */
@Tag("slow")
class KillRaceTest {
  /** A soak sets more. Each life of the server also has a stop. */
  private static final int KILLS = Integer.getInteger("kills", 6);

  private static final int NUMBERS_PER_LIFE = 1000;

  /** They run out during the race, and none comes back while it lasts. */
  private static final int PERMITS = KILLS * NUMBERS_PER_LIFE;

  private static final Duration PERIOD = Duration.ofDays(1);

  /** Serves a store until it is killed. */
  static final class Server {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      SketchServer.start(new ServerOptions(Path.of(args[0])));
      System.out.println("serving");
    }
  }

  private record Tally(List<Long> won, long permits, long unknownAdds, long unknownPermits) {}

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void nothingIsGrantedTwiceOrLost() throws Exception {
    Path directory = Directories.createInMemory();
    Path socket = directory.resolve("serve.sock");
    Object[] args = {socket, PERMITS - 1, PERIOD.toSeconds()};
    ExecutorService threads = Executors.newCachedThreadPool();
    try (SketchStore store = SketchStore.open(directory);
        ChildJvm python = ChildJvm.start(Scripts.python("race.py", args));
        ChildJvm node = ChildJvm.start(Scripts.node("race.js", args))) {
      ExactSet set = store.openOrCreate("numbers", ExactSet.spec(100));
      RateLimiter limiter = store.openOrCreate("throttle", RateLimiter.spec(100));
      RateLimit limit = RateLimit.of(1, PERIOD, PERMITS);
      AtomicBoolean over = new AtomicBoolean();
      List<Future<Tally>> racers = new ArrayList<>();
      python.expect("ready");
      node.expect("ready");
      racers.add(threads.submit(() -> tallyOf(python)));
      racers.add(threads.submit(() -> tallyOf(node)));

      for (int life = 0; life < KILLS; life++) {
        try (ChildJvm server = ChildJvm.start(Server.class, directory)) {
          server.expect("serving");
          if (life == 0) {
            racers.add(threads.submit(race(set, limiter, limit, over)));
          }
          long target = set.size() + NUMBERS_PER_LIFE;
          ServerFixture.eventually(() -> set.size() >= target - NUMBERS_PER_LIFE / 2);
          server.stop();
          long whenStopped = set.size();
          ServerFixture.eventually(() -> set.size() > whenStopped + 10); // The JVM goes on.
          server.resume();
          ServerFixture.eventually(() -> set.size() >= target);
        }
      }
      try (ChildJvm server = ChildJvm.start(Server.class, directory)) {
        server.expect("serving");
        ServerFixture.eventually(() -> limiter.available("api", limit) == 0);
        over.set(true);
        set.add("stop");
        List<Tally> tallies = new ArrayList<>();
        for (Future<Tally> racer : racers) {
          tallies.add(racer.get());
        }
        check(tallies, set);
      }
    } finally {
      threads.shutdownNow();
      Directories.delete(directory);
    }
  }

  private static void check(List<Tally> tallies, ExactSet set) {
    List<Long> won = tallies.stream().flatMap(each -> each.won.stream()).toList();
    long unknownAdds = tallies.stream().mapToLong(Tally::unknownAdds).sum();
    long unknownPermits = tallies.stream().mapToLong(Tally::unknownPermits).sum();
    assertThat(unknownAdds + unknownPermits).isBetween(1L, 2L * KILLS);
    assertThat(won).doesNotHaveDuplicates().allMatch(number -> set.contains(number.toString()));
    assertThat(set.size() - 1).isBetween((long) won.size(), won.size() + unknownAdds);
    assertThat(tallies.stream().mapToLong(Tally::permits).sum())
        .isBetween(PERMITS - unknownPermits, (long) PERMITS);
    assertThat(tallies).extracting(Tally::permits).doesNotContain(0L);
  }

  /** The JVM pauses after each step, or the scripts would win nothing. */
  private static Callable<Tally> race(
      ExactSet set, RateLimiter limiter, RateLimit limit, AtomicBoolean over) {
    return () -> {
      List<Long> won = new ArrayList<>();
      long permits = 0;
      while (!over.get()) {
        long number = System.currentTimeMillis();
        if (set.add(Long.toString(number))) {
          won.add(number);
          permits += limiter.tryAcquire("api", 1, limit) ? 1 : 0;
        }
        Thread.sleep(1);
      }
      return new Tally(won, permits, 0, 0);
    };
  }

  /** A script ends by printing its permits, its two counts of unknowns, and the numbers it won. */
  private static Tally tallyOf(ChildJvm script) {
    List<Long> numbers = script.finish().lines().map(Long::valueOf).toList();
    return new Tally(
        numbers.subList(3, numbers.size()), numbers.get(0), numbers.get(1), numbers.get(2));
  }
}
