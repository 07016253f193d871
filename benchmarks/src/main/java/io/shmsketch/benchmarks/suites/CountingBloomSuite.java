package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;

import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.membership.CountingBloomFilter;
import java.util.List;
import org.fastfilter.bloom.count.CountingBloom;

/** The counting Bloom filter beside FastFilter's, both sized for 1% false positives. */
final class CountingBloomSuite extends FilterSuite {
  CountingBloomSuite() {
    for (Size size : Size.values()) {
      for (String mode : MODES) {
        timeAll(
            size, mode, "", n -> AnyFilter.counting(in(mode, CountingBloomFilter.spec(n, FPP))));
      }
      timeAll(size, "", ": FastFilter", n -> AnyFilter.fastFilter(CountingBloom.class, n, 9.6, 7));
      floor(
          size.row("Counting Bloom lookup"),
          () -> CountingBloomFilter.spec(size.keys(), FPP),
          Floor::readPair);
      for (String operation : List.of("add", "lookup", "remove")) {
        goalAgainst("FastFilter", size.row("Counting Bloom " + operation + ALONE), 2);
      }
      Maker ours = n -> AnyFilter.counting(CountingBloomFilter.spec(n, FPP).singleWriter());
      String lookup = size.row("Counting Bloom batch lookup" + ALONE);
      String add = size.row("Counting Bloom batch add" + ALONE);
      timeBatchLookups(lookup, size, ours);
      time(add, () -> Loop.batch(newKeys(size), ours.make(size.keys()).ours()::addAll));
      goal(lookup, size.row("Counting Bloom lookup") + ": FastFilter", 2);
      goal(add, size.row("Counting Bloom add") + ": FastFilter", 2);
    }
    survey(
        CountingBloomFilter.spec(Specimen.SMALL, FPP),
        CountingBloomFilter.spec(32 << 20, FPP),
        16 << 20);
  }

  private void timeAll(Size size, String mode, String peer, Maker maker) {
    timeAdds(size.row("Counting Bloom add" + mode) + peer, size, maker);
    timeLookups(size.row("Counting Bloom lookup" + mode) + peer, size, maker);
    timeRemoves(size.row("Counting Bloom remove" + mode) + peer, size, maker);
  }
}
