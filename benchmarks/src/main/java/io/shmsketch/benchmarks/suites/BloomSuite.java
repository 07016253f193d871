package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;
import static io.shmsketch.benchmarks.setup.Size.OUT_OF_CACHE;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.peers.DataSketches;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import java.util.List;
import org.fastfilter.bloom.BlockedBloom;

/**
 * The Bloom filter beside its peers, and by itself at other rates, in direct memory and growing.
 */
final class BloomSuite extends FilterSuite {
  BloomSuite() {
    for (Size size : Size.values()) {
      timeAddsAndLookups(size, "", AnyFilter::bloom);
      timeAddsAndLookups(
          size, ": FastFilter", n -> AnyFilter.fastFilter(BlockedBloom.class, n, 11));
      timeAddsAndLookups(size, ": Guava", AnyFilter::guava);
      timeAddsAndLookups(size, ": Spark", AnyFilter::spark);
      timeAddsAndLookups(size, ": DataSketches", n -> DataSketches.bloom(n, FPP));
      time(
          size.row("Bloom batch add"),
          () -> Loop.batch(newKeys(size), AnyFilter.bloom(size.keys()).ours()::addAll));
      timeBatchLookups(size.row("Bloom batch lookup"), size, AnyFilter::bloom);

      Maker alone = n -> AnyFilter.bloom(BloomFilter.spec(n, FPP).singleWriter());
      timeAdds(size.row("Bloom add" + ALONE), size, alone);
      time(
          size.row("Bloom batch add" + ALONE),
          () -> Loop.batch(newKeys(size), alone.make(size.keys()).ours()::addAll));

      String add = size.row("Bloom add");
      String lookup = size.row("Bloom lookup");
      goalAgainst("DataSketches", lookup, size == IN_CACHE ? 4 : 2);
      goalAgainst("DataSketches", add, 2);
      goalAgainst("Guava", add, 5);
      goalAgainst("FastFilter", lookup, size == IN_CACHE ? 1.4 : 0.85);
      goal(size.row("Bloom add" + ALONE), add + ": FastFilter", size == IN_CACHE ? 0.75 : 0.9);
      goal(size.row("Bloom batch lookup"), lookup + ": FastFilter", 2);
      goal(add, REDIS_ROUND_TRIP, 100);
    }
    goalAgainst("Guava", IN_CACHE.row("Bloom lookup"), 8);
    goal(
        OUT_OF_CACHE.row("Bloom batch add" + ALONE),
        OUT_OF_CACHE.row("Bloom add") + ": FastFilter",
        2);

    // Out of cache a batch beats a plain loop, which is then no floor.
    floor(
        IN_CACHE.row("Bloom batch lookup"),
        () -> BloomFilter.spec(IN_CACHE.keys(), FPP),
        Floor::readPair);
    timeOtherShapes();
    survey(BloomFilter.spec(Specimen.SMALL, FPP), BloomFilter.spec(128 << 20, FPP), 64 << 20);
    survey(
        GrowingBloomFilter.spec(Specimen.SMALL / 16, FPP),
        GrowingBloomFilter.spec(4 << 20, FPP),
        32 << 20);
  }

  private void timeAddsAndLookups(Size size, String peer, Maker maker) {
    timeAdds(size.row("Bloom add") + peer, size, maker);
    timeLookups(size.row("Bloom lookup") + peer, size, maker);
  }

  private void timeOtherShapes() {
    for (String rate : List.of("1e-3", "1e-6", "1e-9")) {
      double fpp = Double.parseDouble(rate);
      time(
          "Shape: Bloom lookup at " + rate,
          () -> Loop.testing(halfHits(IN_CACHE), fullBloom(fpp)::mightContain));
      time(
          "Shape: Bloom add at " + rate,
          () -> Loop.testing(newKeys(IN_CACHE), emptyBloom(fpp)::add));
    }
    time(
        "Shape: Bloom lookup in direct memory",
        () -> {
          BloomFilter filter = Sketch.fromBytes(fullBloom(FPP).toByteArray(), BloomFilter.class);
          return Loop.testing(halfHits(IN_CACHE), filter::mightContain);
        });
    time(
        "Shape: growing Bloom lookup, 5 layers",
        () -> {
          GrowingBloomFilter filter =
              Scratch.mapped(GrowingBloomFilter.spec(IN_CACHE.keys() / 256, FPP));
          filter.addAll(Keys.first(IN_CACHE.keys()).toArray());
          return Loop.testing(halfHits(IN_CACHE), filter::mightContain);
        });
  }
}
