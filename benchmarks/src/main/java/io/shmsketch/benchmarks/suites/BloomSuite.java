package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;

import io.shmsketch.benchmarks.peers.AnyFilter;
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
      boolean small = size == IN_CACHE;
      String lookup = size.row("Bloom lookup");
      String add = size.row("Bloom add");
      Maker shared = n -> AnyFilter.bloom(BloomFilter.spec(n, FPP));
      timeLookups(lookup, size, shared);
      timeBatchLookups(size.row("Bloom batch lookup"), size, shared);
      for (String mode : MODES) {
        Maker ours = n -> AnyFilter.bloom(in(mode, BloomFilter.spec(n, FPP)));
        timeAdds(size.row("Bloom add" + mode), size, ours);
        time(
            size.row("Bloom batch add" + mode),
            () -> Loop.batch(newKeys(size), ours.make(size.keys()).ours()::addAll));
      }
      timeAddsAndLookups(
          size, ": FastFilter", n -> AnyFilter.fastFilter(BlockedBloom.class, n, 11));
      timeAddsAndLookups(size, ": Guava", AnyFilter::guava);
      timeAddsAndLookups(size, ": DataSketches", AnyFilter::dataSketches);

      goalAgainst("FastFilter", lookup, small ? 1.4 : 0.85);
      goal(size.row("Bloom batch lookup"), lookup + ": FastFilter", 2);
      goalAgainst("FastFilter", size.row("Bloom add" + ALONE), small ? 0.75 : 0.9);
      if (!small) {
        goal(size.row("Bloom batch add" + ALONE), add + ": FastFilter", 2);
      }

      goalAgainst("DataSketches", lookup, small ? 4.3 : 2.3);
      goalAgainst("DataSketches", add, small ? 2.5 : 2.1);
      goalAgainst("Guava", lookup, small ? 10 : 4.6);
      goalAgainst("Guava", add, small ? 12 : 5.5);
    }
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
    for (String rate : List.of("1e-3", "1e-9")) {
      double fpp = Double.parseDouble(rate);
      time(
          "Shape: Bloom lookup at " + rate,
          () -> Loop.testing(halfHits(IN_CACHE), fullBloom(fpp)::mightContain));
      time(
          "Shape: Bloom add at " + rate,
          () -> Loop.testing(newKeys(IN_CACHE), emptyBloom(fpp)::add));
    }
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
