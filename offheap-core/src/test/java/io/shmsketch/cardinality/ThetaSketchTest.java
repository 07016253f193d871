package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.KeyType;
import io.shmsketch.SketchContract;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.testkit.Allocations;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThetaSketchTest extends SketchContract<ThetaSketch> {
  @Override
  protected SketchSpec<ThetaSketch> spec() {
    return ThetaSketch.spec(100); // so small that the contract's 200 keys fill it
  }

  @Override
  protected void update(ThetaSketch sketch, long key) {
    sketch.add(key);
  }

  @Override
  protected void updateAll(ThetaSketch sketch, long[] keys) {
    sketch.addAll(keys);
  }

  @Override
  protected Object answer(ThetaSketch sketch, long key) {
    return sketch.estimate();
  }

  static ThetaSketch counting(int entries, long from, long to) {
    ThetaSketch sketch = ThetaSketch.spec(entries).allocateDirect();
    sketch.addAll(LongStream.range(from, to).toArray());
    return sketch;
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 64, 65, 1000, 4096, 100_000})
  void itIsExactUpToItsEntries(int entries) {
    ThetaSketch sketch = counting(entries, 0, entries);
    sketch.addAll(LongStream.range(0, entries).toArray());
    assertThat(sketch.isExact()).isTrue();
    assertThat(List.of(sketch.estimate(), sketch.lowerBound(3), sketch.upperBound(3)))
        .containsOnly((long) entries);
    assertThat(sketch.statistics().error()).isZero();
  }

  @Test
  void theSampleDependsOnlyOnTheSetOfKeys() {
    ThetaSketch backwards = ThetaSketch.spec(256).allocateDirect();
    for (long key = 99_999; key >= 0; key--) {
      backwards.add(key);
      backwards.add(key / 2);
    }
    ThetaSketch merged = counting(256, 0, 70_000);
    merged.merge(counting(4096, 30_000, 100_000));
    assertThat(backwards.isExact()).isFalse();
    assertThat(backwards.toDataSketchesBytes())
        .isEqualTo(counting(256, 0, 100_000).toDataSketchesBytes())
        .isEqualTo(merged.toDataSketchesBytes());
  }

  @Test
  void countingAllocatesNothing() {
    ThetaSketch sketch = counting(16, 0, 1000);
    long[] sum = {0};
    assertThat(
            Allocations.of(
                () -> sum[0] += sketch.estimate() + sketch.lowerBound(2) + sketch.upperBound(2)))
        .isZero();
  }

  /** A sketch of a set, and the set itself. */
  private record Known(ThetaSketch sketch, BitSet keys) {}

  private static Known randomExpression(
      int depth, int entries, int universe, long firstKey, SplittableRandom random) {
    BitSet keys = new BitSet();
    if (depth == 0) {
      int from = random.nextInt(universe / 2);
      int to = from + random.nextInt(universe / 2);
      keys.set(from, to);
      return new Known(
          counting(entries << random.nextInt(2), firstKey + from, firstKey + to), keys);
    }
    Known left = randomExpression(depth - 1, entries, universe, firstKey, random);
    Known right = randomExpression(random.nextInt(depth), entries, universe, firstKey, random);
    keys.or(left.keys);
    switch (random.nextInt(4)) {
      case 0 -> {
        keys.and(right.keys);
        return new Known(left.sketch.intersection(right.sketch), keys);
      }
      case 1 -> {
        keys.andNot(right.keys);
        return new Known(left.sketch.difference(right.sketch), keys);
      }
      default -> {
        keys.or(right.keys);
        return new Known(left.sketch.union(right.sketch), keys);
      }
    }
  }

  @Test
  void expressionsOfSmallSetsAreExact() {
    SplittableRandom random = new SplittableRandom(1);
    for (int round = 0; round < 30; round++) {
      Known known = randomExpression(5, 256, 256, 1000L * round, random);
      assertThat(known.sketch.isExact()).isTrue();
      assertThat(known.sketch.estimate()).isEqualTo(known.keys.cardinality());
    }
  }

  @Test
  void theBoundsOfDeepExpressionsHold() {
    SplittableRandom random = new SplittableRandom(2);
    int missed = 0;
    for (int round = 0; round < 100; round++) {
      Known known = randomExpression(4, 64, 4000, 10_000L * round, random);
      long truth = known.keys.cardinality();
      missed += truth < known.sketch.lowerBound(2) || truth > known.sketch.upperBound(2) ? 1 : 0;
    }
    assertThat(missed).isLessThanOrEqualTo(9); // At most 4.6 are expected, give or take 2.1.
  }

  @Test
  void smallSetsOverlapExactly() {
    ThetaSketch first = counting(4096, 0, 3000);
    ThetaSketch second = counting(4096, 2000, 6000);
    assertThat(first.overlap(second))
        .isEqualTo(
            new Overlap(
                new Overlap.Estimate(1000, 1000, 1000),
                new Overlap.Estimate(2000, 2000, 2000),
                new Overlap.Estimate(3000, 3000, 3000)));
    assertThat(first.similarity(second)).isEqualTo(new Similarity(1 / 6.0, 1 / 6.0, 1 / 6.0));
    assertThat(first.similarity(first)).isEqualTo(new Similarity(1, 1, 1));
  }

  @Test
  void anEmptySetStaysExactBesideALargeOne() {
    ThetaSketch empty = counting(64, 0, 0);
    ThetaSketch large = counting(64, 0, 10_000);
    assertThat(
            List.of(empty.intersection(large), large.intersection(empty), empty.difference(large)))
        .allMatch(result -> result.upperBound(3) == 0);
    assertThat(large.difference(empty).estimate()).isEqualTo(large.estimate());
    assertThat(empty.similarity(empty)).isEqualTo(new Similarity(1, 1, 1));
    assertThat(empty.similarity(large).value()).isZero();
  }

  @Test
  void operandsAreCheckedAndLeftAlone() {
    ThetaSketch text = ThetaSketch.spec(16).textKeys().allocateDirect();
    ThetaSketch plain = counting(64, 0, 1000);
    byte[] before = plain.toByteArray();
    assertThat(plain.union(text).spec().keyType()).isEqualTo(KeyType.TEXT);
    assertThat(plain.toByteArray()).isEqualTo(before);
    assertThatThrownBy(() -> text.union(ThetaSketch.spec(16).longKeys().allocateDirect()))
        .isInstanceOf(SpecMismatchException.class);
    assertThatThrownBy(() -> plain.overlap(ThetaSketch.spec(64).withSeed(1).allocateDirect()))
        .hasMessageContaining("seed");
    assertThatThrownBy(() -> plain.lowerBound(-1)).hasMessageContaining("deviations");
    assertThatThrownBy(() -> ThetaSketch.spec(15)).hasMessageContaining("entries");
  }

  @Test
  void estimatesAreUnbiasedAndWithinTheStatedError() {
    int rounds = 200;
    double sum = 0;
    double squares = 0;
    for (long round = 0; round < rounds; round++) {
      double error = counting(256, round * 5000, (round + 1) * 5000).estimate() / 5000.0 - 1;
      sum += error;
      squares += error * error;
    }
    assertThat(Math.sqrt(squares / rounds)).isBetween(0.03, 1 / 16.0);
    assertThat(Math.abs(sum / rounds)).isLessThan(3 / 16.0 / Math.sqrt(rounds));
  }

  /** Prints how often the bounds hold. The docs have these figures. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"600, 300", "2000, 1000", "10000, 5000", "10000, 500", "10000, 50", "10000, 5"})
  void boundsCoverTheTruthAsOftenAsTheySay(int size, int shared) {
    int rounds = 2000;
    double[] promised = {0.6827, 0.9545, 0.9973};
    double similarity = shared / (2.0 * size - shared);
    int[][] held = new int[promised.length][4];
    for (long round = 0; round < rounds; round++) {
      long start = round * 2 * size;
      ThetaSketch first = counting(256, start, start + size);
      ThetaSketch second = counting(256, start + size - shared, start + 2L * size - shared);
      for (int z = 1; z <= promised.length; z++) {
        Overlap overlap = first.overlap(second, z);
        Similarity share = first.similarity(second, z);
        int[] counts = held[z - 1];
        counts[0] += first.lowerBound(z) <= size && size <= first.upperBound(z) ? 1 : 0;
        counts[1] += covers(overlap.both(), shared) ? 1 : 0;
        counts[2] += covers(overlap.onlyFirst(), size - shared) ? 1 : 0;
        counts[3] += share.lowerBound() <= similarity && similarity <= share.upperBound() ? 1 : 0;
      }
    }
    for (int z = 0; z < promised.length; z++) {
      System.out.printf(
          "%d keys, %d shared, %d deviations: count %.3f, both %.3f, only %.3f, similarity %.3f%n",
          size,
          shared,
          z + 1,
          held[z][0] / (double) rounds,
          held[z][1] / (double) rounds,
          held[z][2] / (double) rounds,
          held[z][3] / (double) rounds);
      double noise = 3 * Math.sqrt(promised[z] * (1 - promised[z]) / rounds);
      for (int count : held[z]) {
        assertThat(count / (double) rounds).isGreaterThan(promised[z] - noise);
      }
    }
    assertThat(held[0][0] / (double) rounds).as("the bounds are not just wide").isLessThan(0.85);
  }

  private static boolean covers(Overlap.Estimate estimate, long truth) {
    return estimate.lowerBound() <= truth && truth <= estimate.upperBound();
  }
}
