package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("large")
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class LargeTest {
  private static final int BATCH = 1 << 16;
  private static final int PROBES = 50_000_000;

  private Path directory;

  @BeforeEach
  void createDirectory() throws IOException {
    directory = Directories.createInMemory();
  }

  @AfterEach
  void deleteDirectory() throws IOException {
    Directories.delete(directory);
  }

  private static void add(BloomFilter filter, long count) {
    Race.run(
        2,
        thread -> {
          long[] keys = new long[BATCH];
          for (long first = (long) thread * BATCH; first < count; first += 2 * BATCH) {
            long from = first;
            Arrays.setAll(keys, i -> from + i);
            filter.addAll(keys, 0, (int) Math.min(BATCH, count - first));
          }
        });
  }

  @Test
  void theRateHoldsAtABillionKeys() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      BloomFilter filter = store.openOrCreate("x", BloomFilter.spec(1_000_000_000, 0.001));
      add(filter, 1_000_000_000);
      double rate =
          (double) LongStream.range(-PROBES, 0).filter(filter::mightContain).count() / PROBES;
      System.out.printf(
          "a billion keys in %d bytes: rate %.6f%n", filter.spec().sizeInBytes(), rate);
      assertThat(rate).isBetween(0.0008, 0.001);
      assertThat(LongStream.range(0, 10_000_000).allMatch(i -> filter.mightContain(i * 100)))
          .isTrue();
    }
  }

  @Test
  void aFileAboveFourGibibytesIsEvenlyUsedAndReopensInAnotherJvm() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      add(store.openOrCreate("x", BloomFilter.spec(4_000_000_000L, 0.01)), PROBES);
    }
    Path file = directory.resolve("x.sketch");
    assertThat(Files.size(file)).isGreaterThan(5L << 30);
    List<Integer> bits = new ArrayList<>();
    try (FileChannel channel = FileChannel.open(file)) {
      for (int part = 0; part <= 20; part++) {
        ByteBuffer sample = ByteBuffer.allocate(1 << 20);
        channel.read(sample, 256 + (channel.size() - 256 - sample.capacity()) / 20 * part);
        bits.add(BitSet.valueOf(sample.array()).cardinality());
      }
    }
    assertThat(Collections.min(bits))
        .isPositive()
        .isCloseTo(Collections.max(bits), withinPercentage(8));
    try (ChildJvm reader = ChildJvm.start(List.of("-Xmx32m"), Reader.class, file)) {
      assertThat(reader.finish()).isEqualTo(String.valueOf(PROBES));
    }
  }

  static final class Reader {
    public static void main(String[] args) throws IOException {
      BloomFilter filter = SketchFile.at(Path.of(args[0])).openReadOnly(BloomFilter.class);
      System.out.println(LongStream.range(0, PROBES).filter(filter::mightContain).count());
    }
  }
}
