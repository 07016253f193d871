package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;

import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;

/** Opening an existing file, which should take about as long whatever its size. */
final class OpeningSuite extends Suite {
  private static final int OPENS = 200;

  OpeningSuite() {
    goal(timeOpening(1_000_000_000), timeOpening(1000), 0.5);
  }

  /** Returns the name of the case. */
  private String timeOpening(long capacity) {
    String name = "Open a filter for " + capacity + " keys";
    time(
        new Case(
            name,
            OPENS,
            true,
            () -> {
              Scratch.mapped("filter", BloomFilter.spec(capacity, FPP));
              return () -> {
                for (int i = 0; i < OPENS; i++) {
                  SketchFile.at(Scratch.file("filter")).open(BloomFilter.class).close();
                }
                return 0;
              };
            }));
    return name;
  }
}
