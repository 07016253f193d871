package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Of processes that race to add one key, at most one is told that it is new. */
class OneWinnerTest {
  private static final int KEYS = 300_000;
  private static final int NEXT_KEY = 0;

  @TempDir Path directory;

  static Stream<SketchSpec<? extends DedupFilter>> specs() {
    return Stream.of(
        BloomFilter.spec(KEYS, 1e-9),
        GrowingBloomFilter.spec(10, 1e-9),
        WindowedBloomFilter.spec(KEYS, 1e-7, Duration.ofHours(1), 6));
  }

  @ParameterizedTest
  @MethodSource("specs")
  @Tag("slow")
  void noKeyHasTwoWinners(SketchSpec<? extends DedupFilter> spec) throws IOException {
    SketchFile.at(directory.resolve("seen")).openOrCreate(spec).close();
    try (ChildJvm first = ChildJvm.start(Racer.class, directory);
        ChildJvm second = ChildJvm.start(Racer.class, directory)) {
      first.expect("ready");
      second.expect("ready");
      first.go();
      second.go();
      BitSet a = BitSet.valueOf(HexFormat.of().parseHex(first.finish()));
      BitSet b = BitSet.valueOf(HexFormat.of().parseHex(second.finish()));
      assertThat(a.intersects(b)).isFalse();
      assertThat(a.cardinality() + b.cardinality()).isEqualTo(KEYS);
    }
  }

  /** Keeps in step with its rival, and prints the keys that it won. */
  static final class Racer {
    public static void main(String[] args) throws IOException {
      SharedLongs shared = new SharedLongs(Path.of(args[0], "shared"));
      DedupFilter filter = SketchFile.at(Path.of(args[0], "seen")).open(DedupFilter.class);
      if (filter instanceof WindowedBloomFilter windowed) { // five rotations, inside one window
        filter = windowed.withClock(() -> shared.get(NEXT_KEY) * 10);
      }
      System.out.println("ready");
      ChildJvm.awaitGo();
      BitSet won = new BitSet();
      for (long key = shared.get(NEXT_KEY); key < KEYS; key = shared.get(NEXT_KEY)) {
        if (filter.add(key)) {
          won.set((int) key);
        }
        shared.compareAndSet(NEXT_KEY, key, key + 1);
      }
      System.out.print(HexFormat.of().formatHex(won.toByteArray()));
    }
  }
}
