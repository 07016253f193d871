package io.shmsketch.benchmarks;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.crash.Samples;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.agrona.concurrent.EpochClock;

/**
 * One structure at one size, for the {@link Survey}.
 *
 * @param held the keys that it starts with, which leave room for as many more
 */
record Specimen(SketchSpec<?> spec, int held) {
  private static final EpochClock CLOCK = () -> 1_800_000_000_000L;
  private static final Duration WINDOW = Duration.ofMinutes(1);
  private static final int SLICES = CountingCases.SLICES;
  private static final double FPP = FilterCases.FPP;
  private static final int M = 1 << 20;

  /** Returns every structure, at a size that fits the cache. */
  static List<Specimen> small() {
    int keys = 1 << 15;
    return Stream.of(
            BloomFilter.spec(keys, FPP),
            GrowingBloomFilter.spec(keys / 16, FPP),
            WindowedBloomFilter.spec(keys, FPP, WINDOW, SLICES),
            CountingBloomFilter.spec(keys, FPP),
            CuckooFilter.spec(keys),
            CountMinSketch.spec(1e-3, 0.01),
            WindowedCountMinSketch.spec(1e-3, 0.01, WINDOW, SLICES),
            HeavyHitters.spec(0.01, 128),
            StreamSummary.spec(1000, 128),
            RangeCounter.spec(32, 0.05),
            HyperLogLog.spec(14),
            WindowedHyperLogLog.spec(14, WINDOW, SLICES),
            SkipListSet.spec(keys, 128))
        .map(spec -> new Specimen(spec, keys / 2))
        .toList();
  }

  /** Returns the same, at about 100 to 300 MB, or for HyperLogLog as large as it gets. */
  static List<Specimen> large() {
    return List.of(
        new Specimen(BloomFilter.spec(128 * M, FPP), 64 * M),
        new Specimen(GrowingBloomFilter.spec(4 * M, FPP), 32 * M),
        new Specimen(WindowedBloomFilter.spec(4 * M, FPP, WINDOW, SLICES), 2 * M),
        new Specimen(CountingBloomFilter.spec(32 * M, FPP), 16 * M),
        new Specimen(CuckooFilter.spec(64 * M), 32 * M),
        new Specimen(CountMinSketch.spec(4e-7, 0.01), 4 * M),
        new Specimen(WindowedCountMinSketch.spec(4e-6, 0.01, WINDOW, SLICES), 4 * M),
        new Specimen(HeavyHitters.spec(1e-5, 8), 4 * M),
        new Specimen(StreamSummary.spec(M, 8), M),
        new Specimen(RangeCounter.spec(32, 2e-4), M),
        new Specimen(HyperLogLog.spec(18), 16 * M),
        new Specimen(WindowedHyperLogLog.spec(18, WINDOW, SLICES), 16 * M),
        new Specimen(SkipListSet.spec(M, 8), M / 2));
  }

  /** Adds the first keys in one form to an empty sketch, and returns a handle on a cached clock. */
  Sketch fill(Sketch empty, KeyPool keys) {
    Sketch sketch = ready(empty);
    for (long first = 0; first < held; first += KeyPool.SIZE) {
      long from = first;
      keys.load(i -> from + i);
      keys.addTo(sketch);
    }
    return sketch;
  }

  static Sketch ready(Sketch sketch) {
    sketch.preTouch();
    return Samples.onClock(sketch, CLOCK);
  }
}
