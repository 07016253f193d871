package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.fastfilter.xor.Xor8;

/** The fuse filter beside FastFilter's {@code Xor8}, at its rate. Half of the lookups hit. */
final class FuseSuite extends Suite {
  private static final double FPP = 1 / 255.0;
  private static final String PEER = "FastFilter";

  /** The peer takes about 40 bytes a key to build, so this is fewer than other filters get. */
  private static final int MANY_KEYS = 1 << 24;

  FuseSuite() {
    for (Size size : Size.values()) {
      int keys = Math.min(size.keys(), MANY_KEYS);
      String lookup = size.row("Fuse lookup");
      String batch = size.row("Fuse batch lookup");
      String build = size.row("Fuse build");
      time(lookup, () -> lookups(keys, mapped(keys)::mightContain));
      time(
          lookup + ": " + PEER,
          () -> lookups(keys, Xor8.construct(Keys.first(keys).toArray())::mayContain));
      time(
          batch,
          () -> {
            FuseFilter filter = mapped(keys);
            boolean[] answers = new boolean[Case.KEYS];
            return Loop.batch(Keys.among(2L * keys), some -> filter.mightContainEach(some, answers))
                .on(filter);
          });
      time(
          lookup + ": floor",
          () ->
              Floor.unhashed(
                  keys / 8 * 9,
                  Keys.among(2L * keys),
                  (buffer, blocks, key) ->
                      Floor.reads(buffer, blocks, Floor.XXH3.hashLongToLong(key), 3)));
      timeBuilding(build, keys, FuseSuite::built);
      timeBuilding(build + ": " + PEER, keys, Xor8::construct);
      goalAgainst(PEER, lookup, 1);
      goal(batch, lookup + ": " + PEER, 1.5);
      goalAgainst(PEER, build, 2);
    }
  }

  private static FuseFilter built(long[] keys) {
    return FuseFilter.builder(FPP).addAll(keys).build();
  }

  private static FuseFilter mapped(int keys) throws IOException {
    return mapped(built(Keys.first(keys).toArray()));
  }

  /** Moves a filter to a file, and returns a reader's handle on that. */
  static FuseFilter mapped(FuseFilter built) throws IOException {
    SketchFile file = SketchFile.at(Scratch.file("fuse"));
    try (built) {
      file.replace(built);
    }
    FuseFilter filter = Scratch.closeLater(file.openReadOnly(FuseFilter.class));
    filter.preTouch();
    return filter;
  }

  private static Trial lookups(int keys, LongPredicate contains) {
    return Loop.testing(Keys.among(2L * keys), contains)
        .withFacts(() -> AnyFilter.falsePositives(contains));
  }

  private void timeBuilding(String name, int keys, Function<long[], Object> build) {
    time(new Case(name, keys, keys == MANY_KEYS, () -> new Building(keys, build)));
  }

  /** Builds a whole filter in each run. */
  private static final class Building implements Trial {
    private final long[] keys;
    private final Function<long[], Object> build;
    private Object filter = "";

    Building(int keys, Function<long[], Object> build) {
      this.keys = Keys.first(keys).toArray();
      this.build = build;
    }

    @Override
    public long run() {
      filter = build.apply(keys);
      return 0;
    }

    @Override
    public Object subject() {
      return filter;
    }
  }
}
