package io.shmsketch.benchmarks.processes;

import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Shows that updates and queries make no garbage, by running a billion of them in a JVM that has a
 * small heap and no collector. Escape analysis is off, so that the compiler cannot hide an
 * allocation.
 */
public final class NoCollector {
  private static final long OPERATIONS = 1_000_000_000;
  private static final int PER_ROUND = 10;

  private NoCollector() {}

  public static List<Result> measure() throws IOException {
    List<String> flags =
        List.of(
            "-XX:+UnlockExperimentalVMOptions",
            "-XX:+UseEpsilonGC",
            "-Xmx24m",
            "-XX:-DoEscapeAnalysis",
            "-Xlog:disable");
    try (ChildJvm child = ChildJvm.start(flags, NoCollector.class)) {
      return List.of(
          new Result(
              "Epsilon: a billion mixed operations in a 24 MB heap",
              Double.parseDouble(child.finish()),
              ""));
    }
  }

  /**
   * Runs in the child JVM, and prints nanoseconds per operation. Any garbage would end it with an
   * error.
   */
  public static void main(String[] args) throws Exception {
    BloomFilter bloom = Scratch.mapped(BloomFilter.spec(1 << 16, 0.01));
    CuckooFilter cuckoo = Scratch.mapped(CuckooFilter.spec(1000));
    CountMinSketch counts = Scratch.mapped(CountMinSketch.spec(0.01, 0.05));
    HyperLogLog distinct = Scratch.mapped(HyperLogLog.spec(12));
    SkipListSet set = Scratch.mapped(SkipListSet.spec(16));
    ByteBuffer buffer = ByteBuffer.allocateDirect(16);
    byte[] array = new byte[16];
    set.put(0, 1);
    long began = System.nanoTime();
    for (long round = 0; round < OPERATIONS / PER_ROUND; round++) {
      bloom.add(round & 0xFFFF);
      bloom.mightContain(buffer.putLong(0, round));
      bloom.mightContain("naïve");
      cuckoo.add(round);
      cuckoo.remove(round);
      counts.add(array);
      counts.estimate(round);
      distinct.add(round);
      distinct.add("visitor");
      set.score(round & 1);
    }
    System.out.println((double) (System.nanoTime() - began) / OPERATIONS);
    Scratch.release();
  }
}
