package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.timing.Floor.WORDS;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.membership.CountingBloomFilter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import org.fastfilter.bloom.count.CountingBloom;

/** The counting Bloom filter beside FastFilter's, both sized for 1% false positives. */
final class CountingBloomSuite extends FilterSuite {
  CountingBloomSuite() {
    Maker ours = n -> AnyFilter.removable(CountingBloomFilter.spec(n, FPP));
    Maker alone = n -> AnyFilter.removable(CountingBloomFilter.spec(n, FPP).singleWriter());
    for (Size size : Size.values()) {
      String add = size.row("Counting Bloom add");
      String lookup = size.row("Counting Bloom lookup");
      String remove = size.row("Counting Bloom remove");
      for (String peer : List.of("", ": FastFilter")) {
        Maker maker =
            peer.isEmpty() ? ours : n -> AnyFilter.fastFilter(CountingBloom.class, n, 9.6, 7);
        timeAdds(add + peer, size, maker);
        timeLookups(lookup + peer, size, maker);
        timeRemoves(remove + peer, size, maker);
      }
      timeAdds(size.row("Counting Bloom add" + ALONE), size, alone);
      timeRemoves(size.row("Counting Bloom remove" + ALONE), size, alone);
      timeBatchLookups(size.row("Counting Bloom batch lookup"), size, ours);

      Supplier<SketchSpec<?>> spec = () -> CountingBloomFilter.spec(size.keys(), FPP);
      floor(add, spec, CountingBloomSuite::updatePair);
      floor(lookup, spec, Floor::readPair);
      floor(remove, spec, CountingBloomSuite::updatePair);
      goalAgainst("FastFilter", lookup, 2);
      goal(size.row("Counting Bloom add" + ALONE), add + ": FastFilter", 2);
      goal(size.row("Counting Bloom remove" + ALONE), remove + ": FastFilter", 2);
    }
    survey(
        CountingBloomFilter.spec(Specimen.SMALL, FPP),
        CountingBloomFilter.spec(32 << 20, FPP),
        16 << 20);
  }

  private static long updatePair(ByteBuffer buffer, long blocks, long hash) {
    int block = Floor.block(hash, blocks);
    long first = (long) WORDS.get(buffer, block);
    long second = (long) WORDS.get(buffer, block + Long.BYTES);
    return WORDS.compareAndSet(buffer, block, first, first + 1)
            && WORDS.compareAndSet(buffer, block + Long.BYTES, second, second + 1)
        ? 1
        : 0;
  }
}
