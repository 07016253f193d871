package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.suites.TableCalls.CALLS;
import static io.shmsketch.benchmarks.suites.TableCalls.KEY_BYTES;

import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.time.Duration;
import java.util.function.Predicate;
import org.agrona.concurrent.CachedEpochClock;

/** What it costs an exact table to look after itself, while keys pass through or it grows. */
final class TableUpkeepSuite extends Suite {
  private static final int ALIVE = 100_000;
  private static final Duration TTL = Duration.ofSeconds(1);
  private static final long KEYS_PER_MILLISECOND = ALIVE / TTL.toMillis();

  private static final int GROWN_KEYS = 10_000_000;
  private static final String FILE = "table";

  TableUpkeepSuite() {
    String late = "Churn of 100,000 live keys, after 100M";
    String early = late + ": after 1M";
    String still = late + ": lookups with no churn";
    time(new Case(late, CALLS, false, () -> churnAfter(100_000_000)));
    time(new Case(early, CALLS, false, () -> churnAfter(1_000_000)));
    time(new Case(still, CALLS, false, TableUpkeepSuite::withoutChurn));
    goal(late, early, 1);
    goal(new Goal(late, still, 1.0 / 3, true));
    time(new Case("Exact set add while growing", GROWN_KEYS, true, Growing::new));
  }

  private static ExactSet expiringSet() throws IOException {
    return Scratch.mapped(ExactSet.spec(ALIVE, TTL).onEventTime());
  }

  /** Times adds of new keys. The adds move the clock, so that as many keys expire as arrive. */
  private static Trial churnAfter(int passed) throws IOException {
    CachedEpochClock clock = new CachedEpochClock();
    ExactSet set = expiringSet().withClock(clock);
    long[] added = {0};
    Predicate<byte[]> add =
        key -> {
          clock.update(added[0]++ / KEYS_PER_MILLISECOND);
          return set.add(key);
        };
    TableCalls.fill(TableCalls::reusedBytes, add, passed);
    return new TableCalls<>(add, CALLS) {
      private long next = passed;

      @Override
      byte[] nextKey() {
        return bytes(next++);
      }

      @Override
      public String facts() {
        return set.size() + " keys alive";
      }
    };
  }

  /** This case is here for its space, which is what the live keys alone take. */
  private static Trial withoutChurn() throws IOException {
    ExactSet set = expiringSet();
    TableCalls.fill(TableCalls::reusedBytes, set::add, ALIVE);
    return TableCalls.amongFirst(ALIVE, TableCalls::bytes, set::contains);
  }

  /**
   * Times the adds that grow a set 10,000-fold. The longest is measured in the thread's CPU time,
   * which leaves out the scheduler's delays. That clock is slow to read, so it times groups of
   * calls, and no call took longer than its group.
   */
  private static final class Growing implements Trial {
    private static final int GROUP_BYTES = 64 * KEY_BYTES;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private final byte[] keys = new byte[KEY_BYTES * GROWN_KEYS];
    private long longestNanos;

    Growing() {
      for (int number = 0; number < GROWN_KEYS; number++) {
        System.arraycopy(TableCalls.reusedBytes(number), 0, keys, KEY_BYTES * number, KEY_BYTES);
      }
    }

    @Override
    public void prepare() throws IOException {
      longestNanos = 0;
      Files.deleteIfExists(Scratch.file(FILE));
    }

    @Override
    public long run() throws IOException {
      try (ExactSet set = SketchFile.at(Scratch.file(FILE)).openOrCreate(ExactSet.spec(1024))) {
        long began = THREADS.getCurrentThreadCpuTime();
        for (int group = 0; group < keys.length; group += GROUP_BYTES) {
          for (int at = group; at < group + GROUP_BYTES; at += KEY_BYTES) {
            set.add(keys, at, KEY_BYTES);
          }
          long ended = THREADS.getCurrentThreadCpuTime();
          longestNanos = Math.max(longestNanos, ended - began);
          began = ended;
        }
        return set.sizeInBytes();
      }
    }

    @Override
    public Object subject() {
      return FILE;
    }

    @Override
    public String facts() {
      return "no call took more than %.2f ms of CPU (target 1)".formatted(longestNanos / 1e6);
    }
  }
}
