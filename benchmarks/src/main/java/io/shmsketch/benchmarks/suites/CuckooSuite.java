package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.timing.Floor.WORDS;

import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.membership.CuckooFilter;
import java.nio.ByteBuffer;

/** The cuckoo filter beside FastFilter's, both with 16-bit fingerprints and filled to 95%. */
final class CuckooSuite extends FilterSuite {
  CuckooSuite() {
    Maker ours = n -> AnyFilter.cuckoo(CuckooFilter.spec(n));
    Maker alone = n -> AnyFilter.cuckoo(CuckooFilter.spec(n).singleWriter());
    for (Size size : Size.values()) {
      String add = size.row("Cuckoo add");
      String lookup = size.row("Cuckoo lookup");
      timeFilling(add, size, ours);
      timeFilling(size.row("Cuckoo add" + ALONE), size, alone);
      timeFilling(add + ": FastFilter", size, AnyFilter::fastFilterCuckoo);
      timeLookups(lookup, size, ours);
      timeLookups(lookup + ": FastFilter", size, AnyFilter::fastFilterCuckoo);
      timeBatchLookups(size.row("Cuckoo batch lookup"), size, ours);
      floor(lookup, () -> CuckooFilter.spec(size.keys()), CuckooSuite::readInOrder);
      goalAgainst("FastFilter", lookup, 1);
      goal(size.row("Cuckoo batch lookup"), lookup + ": FastFilter", 1.5);
      goal(size.row("Cuckoo add" + ALONE), add + ": FastFilter", 1.5);
    }
    survey(CuckooFilter.spec(Specimen.SMALL), CuckooFilter.spec(64 << 20), 32 << 20);
  }

  /** Reads a move counter, two buckets, and the counter again. */
  private static long readInOrder(ByteBuffer buffer, long blocks, long hash) {
    int counter = (int) hash & 0xFF8;
    return (long) WORDS.getVolatile(buffer, counter)
        + (long) WORDS.getVolatile(buffer, Floor.block(hash, blocks))
        + (long) WORDS.getVolatile(buffer, Floor.block(hash * Keys.GOLDEN, blocks))
        + (long) WORDS.get(buffer, counter);
  }
}
