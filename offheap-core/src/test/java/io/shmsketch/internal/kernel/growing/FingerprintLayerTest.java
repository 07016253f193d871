package io.shmsketch.internal.kernel.growing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.internal.kernel.growing.Layer.Outcome;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FingerprintLayerTest {
  private static FingerprintLayer layer(long buckets) {
    return new FingerprintLayer(Memory.allocate(32 * buckets), 0, buckets);
  }

  /** Returns a hash, given its bucket among four. */
  private static long hash(long bucket, long tag, long rest) {
    return bucket << 62 | rest << 9 | tag;
  }

  @Test
  void keysGoWhereTheFormatSays() {
    FingerprintLayer layer = layer(4);
    for (int rest = 1; rest <= 13; rest++) {
      assertThat(layer.add(hash(3, 0x101, rest))).isEqualTo(Outcome.WON);
    }
    layer.add(hash(1, 0, 0));
    long sixTags = 0x101L * 0x2010_0804_0201L;
    long mark = 1L << 58;
    assertThat(IntStream.range(0, 16).mapToLong(word -> layer.memory().getPlain(8L * word)))
        .containsExactly(
            0L,
            0L,
            0L,
            0L,
            0x301L,
            1L << 32 | 13,
            0L,
            0L,
            mark | sixTags,
            8L << 32 | 7,
            10L << 32 | 9,
            12L << 32 | 11,
            mark | sixTags,
            2L << 32 | 1,
            4L << 32 | 3,
            6L << 32 | 5);
  }

  @Test
  void aTagThatAKilledAddLeftHoldsNobodyUp() {
    FingerprintLayer layer = layer(4);
    layer.memory().putPlain(0, 7 | 5 << 9);
    assertThat(layer.contains(hash(0, 5, 1))).isFalse();
    assertThat(layer.add(hash(0, 5, 2))).isEqualTo(Outcome.WON);
    assertThat(layer.add(hash(0, 5, 1))).isEqualTo(Outcome.WON);
    assertThat(layer.add(hash(0, 5, 2))).isEqualTo(Outcome.PRESENT);
    assertThat(layer.memory().getPlain(0)).isEqualTo(7 | 5 << 9 | 5 << 18);
  }

  @Test
  void impossibleShapesAreRefused() {
    for (long buckets : new long[] {0, 3, 1L << 50}) {
      assertThatThrownBy(() -> LayerShape.unpack(1L << 56 | buckets))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  /**
   * No test can count events of 1e-12. So these hashes vary in only 4 of the 32 bits of their
   * rests, which makes a false positive 2^28 times as likely.
   */
  @Test
  void theRateOfAFullLayerIsUnderItsBound() {
    int keys = 100_000;
    int trials = 1_000_000;
    long fixed = ((1L << 28) - 1) << 13;
    FingerprintLayer layer = layer(FingerprintLayer.Shape.holding(keys).buckets());
    SplittableRandom random = new SplittableRandom(1);
    random.longs(keys).forEach(hash -> layer.add(hash | fixed));
    double found = random.longs(trials).filter(hash -> layer.contains(hash | fixed)).count();
    assertThat(found / trials * 0x1p-28)
        .isCloseTo(layer.occupancy().rate(), withinPercentage(25))
        .isLessThan(FingerprintLayer.RATE);

    // An add compares more slots than a lookup. Each round starts again from the full layer.
    FingerprintLayer copy = layer(layer.buckets());
    double repeats = 0;
    for (int round = 0; round < trials / 1000; round += 2) {
      layer.copyTo(copy.memory(), 0);
      repeats += random.longs(1000).filter(hash -> copy.add(hash | fixed) != Outcome.WON).count();
    }
    assertThat(2 * repeats / trials * 0x1p-28)
        .isBetween(FingerprintLayer.RATE / 2, FingerprintLayer.RATE);
  }

  /** The keys share two tags and a few buckets, and threads race both for one key and for two. */
  @Test
  void eachKeyHasOneWinnerAndNoneIsLost() {
    int keysEach = 20;
    FingerprintLayer[] layers = new FingerprintLayer[80_000];
    Memory memory = Memory.allocate(128L * layers.length);
    Arrays.setAll(layers, i -> new FingerprintLayer(memory, 128L * i, 4));
    AtomicIntegerArray wins = new AtomicIntegerArray(layers.length * keysEach);
    AtomicInteger current = new AtomicInteger();
    Race.run(
        3,
        thread -> {
          for (int at = current.get(); at < wins.length(); at = current.get()) {
            for (int key : new int[] {at + thread % 2, at + 1 - thread % 2}) {
              if (layers[key / keysEach].add(crowded(key)) == Outcome.WON) {
                wins.incrementAndGet(key);
              }
            }
            current.compareAndSet(at, at + 2);
          }
        });
    assertThat(
            IntStream.range(0, wins.length())
                .filter(key -> wins.get(key) != 1 || !layers[key / keysEach].contains(crowded(key)))
                .count())
        .isZero();
  }

  private static long crowded(int key) {
    return hash(0, key % 3 == 0 ? 1 : 400, key + 1);
  }
}
