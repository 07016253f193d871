package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.stream.LongStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * Each protocol's write-then-read and read-then-read orderings, on real hardware and every
 * compiler.
 */
public final class Orderings {
  private static final SketchSpec<BloomFilter> BLOOM = BloomFilter.spec(1, 1e-9);
  private static final SketchSpec<GrowingBloomFilter> GROWING = GrowingBloomFilter.spec(1, 1e-6);
  private static final SketchSpec<WindowedBloomFilter> WINDOWED =
      WindowedBloomFilter.spec(1, 1e-3, Duration.ofSeconds(2), 2);
  private static final SketchSpec<CountMinSketch> COUNT_MIN = CountMinSketch.specOfSize(8, 3);
  private static final SketchSpec<HeavyHitters> HEAVY = HeavyHitters.spec(0.5, 8);
  private static final SketchSpec<CuckooFilter> CUCKOO = CuckooFilter.spec(1);
  private static final SketchSpec<SkipListSet> SET = SkipListSet.spec(4, 8);

  private Orderings() {}

  /** The earlier words are complete before the decider is. */
  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "one winner")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class BloomWinner {
    private final BloomFilter filter = BLOOM.allocateDirect();

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = filter.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = filter.add(1);
    }
  }

  /** A winner's bits are written before it reads the top again. */
  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "one winner")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class WinnerAcrossGrowth {
    private final GrowingBloomFilter filter = GROWING.allocateDirect();

    public WinnerAcrossGrowth() {
      try {
        filter.prepareGrowth();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = filter.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      filter.add(2); // fills layer 0
      result.r2 = filter.add(1);
    }
  }

  /** A winner's bits are written before it reads the epoch again. */
  @JCStressTest
  @Outcome(
      id = {"true, false", "false, true"},
      expect = ACCEPTABLE,
      desc = "one winner")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class WinnerAcrossSlices {
    private final WindowedBloomFilter early = WINDOWED.allocateDirect().withClock(() -> 0);
    private final WindowedBloomFilter late = early.withClock(() -> 1000);

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = early.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = late.add(1);
    }
  }

  /** Every row is incremented before any is read. */
  @JCStressTest
  @Outcome(
      id = {"1, 2", "2, 1", "2, 2"},
      expect = ACCEPTABLE,
      desc = "one sees both")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AddAndEstimate {
    private final CountMinSketch sketch = COUNT_MIN.allocateDirect();

    @Actor
    public void first(JJ_Result result) {
      result.r1 = sketch.addAndEstimate(1, 1);
    }

    @Actor
    public void second(JJ_Result result) {
      result.r2 = sketch.addAndEstimate(1, 1);
    }
  }

  /**
   * An adder counts and then reads the slot; an evictor dooms the slot and then reads the counts.
   */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "the key is listed, or the report owns up")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class RescueFromEviction {
    private final HeavyHitters sketch = HEAVY.allocateDirect();

    public RescueFromEviction() {
      for (long key = 0; key < 16; key++) {
        sketch.add(key, key == 0 ? 1 : 2);
      }
    }

    @Actor
    public void adder() {
      sketch.add(0, 1000);
    }

    @Actor
    public void evictor() {
      sketch.add(99, 3);
    }

    @Arbiter
    public void check(Z_Result result) {
      TopKeys report = sketch.heavyHitters();
      result.r1 =
          !report.complete() || report.entries().stream().anyMatch(entry -> entry.keyAsLong() == 0);
    }
  }

  /**
   * A lookup reads the move counter, the low bucket, the high bucket and the counter, in that
   * order.
   */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "no key was missed")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class LookupDuringMoves {
    private static final int PINNED = 60;

    private final CuckooFilter filter = CUCKOO.allocateDirect();
    private final long[] pinned = LongStream.range(0, PINNED).toArray();
    private final boolean[] found = new boolean[PINNED];

    public LookupDuringMoves() {
      filter.addAll(pinned);
    }

    @Actor
    public void mover() {
      for (long key = PINNED; key < 2 * PINNED; key++) {
        filter.add(key);
        filter.remove(key);
      }
    }

    @Actor
    public void reader(J_Result result) {
      for (int i = 0; i < 4 * PINNED; i++) {
        result.r1 += filter.mightContain(i % PINNED) ? 0 : 1;
        if (i % 16 == 0) {
          filter.mightContainEach(pinned, found);
          for (boolean one : found) {
            result.r1 += one ? 0 : 1;
          }
        }
      }
    }
  }

  /** A reader sees all of a commit or none of it, and never goes back. */
  @JCStressTest
  @Outcome(
      id = {"0, 0", "0, 1", "1, 1"},
      expect = ACCEPTABLE,
      desc = "before, then after")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class ReadDuringCommit {
    private final SkipListSet set = SET.allocateDirect();

    public ReadDuringCommit() {
      set.putAll(new long[] {1, 2}, new double[] {1, 2});
    }

    @Actor
    public void writer() {
      set.put(1, 3);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = set.rank(1);
      result.r2 = set.count(2.5, 4);
    }
  }
}
