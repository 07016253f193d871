package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.testkit.KeyStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Everything that a report claims, checked against exact counts. */
class ReportBoundsTest {
  enum Shape {
    FLAT,
    SKEWED,
    /** Skewed, with other heavy keys in each quarter of the stream. */
    SHIFTING;

    long[] keys(int length, int universe, long seed) {
      long[] keys =
          (this == FLAT ? KeyStream.UNIFORM : KeyStream.ZIPF).keys(length, universe, seed);
      if (this == SHIFTING) {
        Arrays.setAll(keys, i -> (keys[i] + 4L * i / length * (universe / 5)) % universe);
      }
      return keys;
    }
  }

  private static List<TopKeysSketch> sketches(int places, long seed) {
    return List.of(
        HeavyHitters.spec(1.0 / places, 8).withSeed(seed).allocateDirect(),
        StreamSummary.spec(places, 8).withSeed(seed).allocateDirect());
  }

  @Property(seed = "11", tries = 90)
  void everyClaimOfAReportIsTrue(@ForAll Shape shape, @ForAll long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] keys = shape.keys(3000, 5 << random.nextInt(11), seed);
    Map<Long, Long> exact = KeyStream.counts(keys);
    for (TopKeysSketch sketch : sketches(2 + random.nextInt(40), seed)) {
      Arrays.stream(keys, 0, 1000).forEach(sketch::add);
      sketch.addAll(keys, 1000, 1000);
      TopKeysSketch part = (TopKeysSketch) sketch.spec().allocateDirect();
      part.addAll(keys, 2000, 1000);
      sketch.merge(part);

      List<Long> highest = sketch.top(1000).entries().stream().map(KeyCount::count).toList();
      for (int k : new int[] {1, 2, 5, 20, 1000}) {
        TopKeys top = sketch.top(k);
        assertThat(top.entries().stream().map(KeyCount::count).toList())
            .isEqualTo(highest.subList(0, Math.min(k, highest.size())));
        long heaviestOmitted = checkBounds(top, exact);
        if (top.complete()) {
          assertThat(top.entries())
              .hasSize(Math.min(k, exact.size()))
              .allMatch(entry -> exact.get(entry.keyAsLong()) >= heaviestOmitted);
        }
      }
      TopKeys heavy = sketch.heavyHitters();
      assertThat(checkBounds(heavy, exact)).isLessThanOrEqualTo(heavy.threshold());
      assertThat(heavy.complete()).isTrue();
    }
  }

  /** Returns the true count of the heaviest key that is not listed. */
  private static long checkBounds(TopKeys report, Map<Long, Long> exact) {
    Map<Long, Long> omitted = new HashMap<>(exact);
    for (KeyCount entry : report.entries()) {
      assertThat(omitted.remove(entry.keyAsLong())).isBetween(entry.lowerBound(), entry.count());
    }
    assertThat(report.certain()).allMatch(e -> exact.get(e.keyAsLong()) > report.threshold());
    assertThat(report.certain().size() + report.uncertain().size())
        .isEqualTo(report.entries().size());
    long heaviest = omitted.values().stream().mapToLong(count -> count).max().orElse(0);
    assertThat(heaviest).isLessThanOrEqualTo(report.maxOmitted());
    return heaviest;
  }

  @Test
  void nothingInAFlatStreamIsCertain() {
    for (TopKeysSketch sketch : sketches(100, 0)) {
      sketch.addAll(Shape.FLAT.keys(200_000, 20_000, 1));
      TopKeys top = sketch.top(10);
      assertThat(top.uncertain()).hasSize(10);
      assertThat(top.complete()).isFalse();
    }
  }

  @Test
  void theHeadOfASkewedStreamIsCertain() {
    for (TopKeysSketch sketch : sketches(100, 0)) {
      sketch.addAll(Shape.SKEWED.keys(200_000, 20_000, 1));
      assertThat(sketch.top(10).certain()).hasSize(10);
      assertThat(sketch.top(3).complete()).isTrue();
    }
  }

  @Test
  void noRareKeyIsTakenForAHeavyOne() {
    HeavyHitters sketch = HeavyHitters.spec(0.1, 8).allocateDirect();
    IntStream.range(0, 9).forEach(key -> sketch.add(key, 10_000_000));
    sketch.addAll(LongStream.range(9, 200_000).toArray());
    TopKeys report = sketch.heavyHitters();
    assertThat(report.uncertain()).isEmpty();
    assertThat(report.certain()).hasSize(9).allMatch(entry -> entry.lowerBound() == 10_000_000);
  }
}
