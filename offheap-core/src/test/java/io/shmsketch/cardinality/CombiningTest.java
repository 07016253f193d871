package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.RealText;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.Overlap.Estimate;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unions, intersections and differences of distinct counters. */
class CombiningTest {
  private static final int TRIALS = Integer.getInteger("trials", 60);

  private static <T extends DistinctCounter> T filled(T sketch, long from, long to) {
    for (long key = from; key < to; key++) {
      sketch.add(key);
    }
    return sketch;
  }

  private static HyperLogLog plain(int precision, long from, long to) {
    return filled(HyperLogLog.spec(precision).allocateDirect(), from, to);
  }

  @ParameterizedTest
  @CsvSource({"18, 4", "18, 17", "14, 10", "7, 4", "5, 5"})
  void aMergeIntoALowerPrecisionIsExactlyTheSketchOfBothStreams(int high, int low) {
    for (long keys : new long[] {1, 30, 2000, 200_000}) {
      HyperLogLog target = plain(low, -keys / 3, 0);
      target.merge(plain(high, 0, keys));
      assertThat(target.toByteArray()).isEqualTo(plain(low, -keys / 3, keys).toByteArray());
    }
  }

  @Test
  void aUnionTakesLiveKeysAtTheLowestPrecisionAndChangesNothing() {
    AtomicLong time = new AtomicLong();
    for (int precision : new int[] {10, 13}) {
      WindowedHyperLogLog recent =
          WindowedHyperLogLog.spec(precision, Duration.ofSeconds(2), 2)
              .allocateDirect()
              .withClock(time::get);
      filled(recent, -9000, 0);
      time.addAndGet(2000);
      filled(recent, 0, 3000);
      time.addAndGet(1000);
      filled(recent, 3000, 5000);
      List<DistinctCounter> all = List.of(plain(12, 4000, 8000), recent, plain(10, 7000, 9000));
      List<byte[]> before = all.stream().map(DistinctCounter::toByteArray).toList();
      HyperLogLog whole = plain(10, 0, 9000);
      assertThat(HyperLogLog.unionOf(all).toByteArray()).isEqualTo(whole.toByteArray());
      assertThat(DistinctCounter.estimateUnion(all)).isEqualTo(whole.estimate());
      assertThat(recent.overlap(whole)).isEqualTo(plain(10, 0, 5000).overlap(whole));
      assertThat(all.stream().map(DistinctCounter::toByteArray)).containsExactlyElementsOf(before);
    }
    assertThat(DistinctCounter.estimateUnion(List.of())).isZero();
    assertThatThrownBy(() -> HyperLogLog.unionOf(List.of())).hasMessageContaining("at least one");
  }

  @Test
  void sketchesThatHashDifferentlyAreRefused() {
    HyperLogLog any = plain(10, 0, 5);
    HyperLogLog text = HyperLogLog.spec(12).textKeys().allocateDirect();
    HyperLogLog longs = HyperLogLog.spec(12).longKeys().allocateDirect();
    HyperLogLog seeded = HyperLogLog.spec(12).withSeed(1).allocateDirect();
    HyperLogLog redis = HyperLogLog.redisSpec().allocateDirect();
    for (Runnable refused :
        List.<Runnable>of(
            () -> HyperLogLog.estimateUnion(any, text, longs),
            () -> any.overlap(seeded),
            () -> any.merge(redis),
            () -> redis.overlap(any),
            () -> longs.merge(any))) {
      assertThatThrownBy(refused::run).isInstanceOf(SpecMismatchException.class);
    }
    assertThatThrownBy(() -> any.overlap(any, -1)).hasMessageContaining("deviations");
  }

  @Test
  void smallEmptyAndEqualSetsDivideExactly() {
    Estimate none = new Estimate(0, 0, 0);
    assertThat(plain(14, 0, 0).overlap(plain(14, 0, 0))).isEqualTo(new Overlap(none, none, none));
    assertThat(plain(14, 0, 5).overlap(plain(14, 3, 7)))
        .isEqualTo(
            new Overlap(new Estimate(2, 2, 2), new Estimate(3, 3, 3), new Estimate(2, 2, 2)));
    HyperLogLog large = plain(14, 0, 100_000);
    assertThat(large.overlap(large).onlyFirst().value()).isZero();
    assertThat(large.overlap(large).onlyFirst().upperBound()).isLessThan(100);
    assertThat(large.overlap(plain(14, 0, 0)).both().upperBound()).isLessThan(10);
  }

  @Test
  void theVocabulariesOfTwoHalvesOfATextAreWithinTheBounds() {
    List<String> words = RealText.words();
    Set<String> first = new HashSet<>(words.subList(0, words.size() / 2));
    Set<String> second = new HashSet<>(words.subList(words.size() / 2, words.size()));
    HyperLogLog a = plain(10, 0, 0);
    HyperLogLog b = plain(10, 0, 0);
    first.forEach(a::add);
    second.forEach(b::add);
    Estimate both = a.overlap(b).both();
    assertThat(first.stream().filter(second::contains).count())
        .isBetween(both.lowerBound(), both.upperBound());
  }

  /** The last column is the least factor by which the intersection's error must be smaller. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "30000, 30000, 30000, 0.95",
    "30000, 30000, 3000, 1.05",
    "30000, 30000, 0, 1.05",
    "100000, 1000, 1000, 1.3",
    "300, 300, 60000, 0.95"
  })
  void theJointEstimateBeatsInclusionAndExclusionAndItsBoundsHold(
      long onlyFirst, long onlySecond, long both, double gain) {
    long[] truth = {both, onlyFirst, onlySecond};
    double[] jointSquares = new double[3];
    double[] subtractedSquares = new double[3];
    int[] outside = new int[3];
    for (long trial = 0; trial < TRIALS; trial++) {
      long start = trial << 32;
      HyperLogLog a = plain(12, start - onlyFirst, start + both);
      HyperLogLog b = plain(12, start, start + both + onlySecond);
      long either = HyperLogLog.estimateUnion(a, b);
      long[] subtracted = {
        a.estimate() + b.estimate() - either, either - b.estimate(), either - a.estimate()
      };
      Overlap overlap = a.overlap(b, 2);
      Estimate[] joint = {overlap.both(), overlap.onlyFirst(), overlap.onlySecond()};
      for (int part = 0; part < 3; part++) {
        Estimate one = joint[part];
        jointSquares[part] += Math.pow((double) (one.value() - truth[part]), 2);
        subtractedSquares[part] +=
            Math.pow((double) (Math.max(0, subtracted[part]) - truth[part]), 2);
        outside[part] += truth[part] < one.lowerBound() || truth[part] > one.upperBound() ? 1 : 0;
        assertThat(one.value()).isBetween(one.lowerBound(), one.upperBound());
      }
    }
    for (int part = 0; part < 3; part++) {
      double joint = Math.sqrt(jointSquares[part] / TRIALS);
      double subtracted = Math.sqrt(subtractedSquares[part] / TRIALS);
      if (System.getProperty("trials") != null) {
        System.out.printf(
            Locale.ROOT,
            "a part of %d: joint error %.0f, by subtraction %.0f, outside the bounds %.1f%%%n",
            truth[part],
            joint,
            subtracted,
            100.0 * outside[part] / TRIALS);
      }
      assertThat(subtracted / joint).isGreaterThan(part == 0 ? gain : 0.95);
      assertThat(outside[part]).isLessThanOrEqualTo(TRIALS / 20 + (int) Math.sqrt(TRIALS / 2.0));
    }
  }
}
