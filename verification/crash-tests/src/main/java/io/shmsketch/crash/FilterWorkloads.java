package io.shmsketch.crash;

import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Workloads for the filters. */
final class FilterWorkloads {
  private FilterWorkloads() {}

  static List<Workload<?>> all() {
    return List.of(
        new Adding<>("bloom", () -> BloomFilter.spec(Workload.MAX_STEPS, 1e-3), 1),
        new Adding<>("growing-bloom", () -> GrowingBloomFilter.spec(50, 1e-4), 1),
        new Adding<>("growing-bloom-fingerprints", () -> GrowingBloomFilter.spec(50, 1e-9), 1),
        new Adding<>("counting-bloom", () -> CountingBloomFilter.spec(Workload.MAX_STEPS, 1e-2), 1),
        new Adding<>("cuckoo", () -> CuckooFilter.spec(Workload.MAX_STEPS), 1),
        new Adding<>(
            "windowed-bloom",
            () ->
                WindowedBloomFilter.spec(
                    Workload.MAX_STEPS / 16, 0.01, Workload.WINDOW, Workload.SLICES),
            4),
        new Adding<>(
            "windowed-bloom-steady",
            () ->
                WindowedBloomFilter.steadySpec(
                    Workload.MAX_STEPS, 0.01, Workload.WINDOW, Workload.SLICES),
            4),
        new Churning<>("counting-bloom-churn", () -> CountingBloomFilter.spec(500, 0.05)),
        new Churning<>("cuckoo-churn", () -> CuckooFilter.spec(400)));
  }

  /** Adds every so many keys, and must hold each. */
  private static final class Adding<T extends MembershipFilter> extends Workload<T> {
    private final int every;

    Adding(String name, Supplier<SketchSpec<T>> spec, int every) {
      super(name, spec);
      this.every = every;
    }

    @Override
    void step(T filter, long key) {
      if (key % every == 0) {
        if (filter instanceof WindowedBloomFilter windowed) {
          // Its many slices keep this filter's capacity below what a fast machine adds in a run.
          windowed.allowingOverfill().add(key);
        } else if (filter instanceof DedupFilter dedup) {
          dedup.add(key);
        } else {
          ((RemovableFilter) filter).add(key);
        }
      }
    }

    @Override
    boolean shows(T filter, long key, int missing) {
      return key % every != 0 || filter.mightContain(key);
    }

    @Override
    void check(T filter, Ledger ledger) {
      require(
          ledger.acknowledged().filter(key -> key % every == 0).allMatch(filter::mightContain),
          "a key was lost");
    }
  }

  /** Adds and removes keys in a small, crowded filter, while every worker checks pinned keys. */
  private static final class Churning<T extends RemovableFilter> extends Workload<T> {
    /** Over 90% of the cuckoo filter's slots. */
    private static final int PINNED = 515;

    private static final int CHECKED_PER_STEP = 32;

    Churning(String name, Supplier<SketchSpec<T>> spec) {
      super(name, spec);
    }

    @Override
    void prepare(T filter) {
      filter.addAll(LongStream.range(-PINNED, 0).toArray());
      require(
          !(filter instanceof CuckooFilter) || filter.statistics().fill() > 0.9,
          "the load is under 90%");
    }

    @Override
    void step(T filter, long key) {
      boolean added = true;
      try {
        filter.add(key);
      } catch (SketchFullException e) {
        added = false;
      }
      for (int i = 0; i < CHECKED_PER_STEP; i++) {
        require(
            filter.mightContain(-1 - (key * CHECKED_PER_STEP + i) % PINNED),
            "a pinned key was missed");
      }
      long[] some =
          LongStream.range(0, CHECKED_PER_STEP).map(i -> -1 - (key + 16 * i) % PINNED).toArray();
      boolean[] found = new boolean[some.length];
      filter.mightContainEach(some, found);
      for (boolean one : found) {
        require(one, "a batch missed a pinned key");
      }
      require(!added || filter.remove(key), "an added key could not be removed");
    }

    @Override
    boolean shows(T filter, long key, int missing) {
      return filter.mightContain(-1 - key % PINNED);
    }

    @Override
    void probe(T filter) {
      require(LongStream.range(-PINNED, 0).allMatch(filter::mightContain), "a pinned key was lost");
    }

    @Override
    void check(T filter, Ledger ledger) {
      // Each kill strands at most its own key and one surplus copy.
      long surplus = filter.statistics().count() - PINNED;
      require(
          !(filter instanceof CuckooFilter) || surplus <= 2L * ledger.doubts(),
          "copies have leaked");
    }
  }
}
