package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.testkit.KeyStream;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class StreamSummaryTest extends TopKeysContract<StreamSummary> {
  @Override
  protected SketchSpec<StreamSummary> spec() {
    return StreamSummary.spec(1000);
  }

  @Override
  protected double delta() {
    return 0;
  }

  @Test
  void aBatchOfRareKeysStillFillsEveryPlace() {
    StreamSummary summary = spec().allocateDirect();
    summary.addAll(LongStream.range(0, 50_000).toArray());
    assertThat(summary.top(2000).entries()).hasSize(1000);
  }

  @Test
  void aMergeKeepsTheLowerBoundsOfBothSides() {
    StreamSummary target = StreamSummary.spec(4, 8).allocateDirect();
    StreamSummary source = StreamSummary.spec(4, 8).allocateDirect();
    target.add(-1, 1L << 40);
    source.add(-1, 500);
    source.add(-2, 300);
    LongStream.range(0, 100).forEach(source::add);
    assertThat(source.errorBound()).isPositive();
    target.merge(source);
    assertThat(target.top(2).entries())
        .extracting(KeyCount::lowerBound)
        .containsExactly((1L << 40) + 500, 300L);
  }

  /** Keys are so long that a merge holds under 4,000 of them at a time. */
  private static String padded(long key) {
    return "x".repeat(1000) + key;
  }

  @Test
  void aMergeInSeveralPortionsKeepsItsTotalAndBounds() {
    long[] keys = KeyStream.ZIPF.keys(40_000, 1_000_000, 3);
    Map<Long, Long> exact = KeyStream.counts(keys);
    StreamSummary source = StreamSummary.spec(5000, 1024).allocateDirect();
    StreamSummary target = StreamSummary.spec(5000, 1024).allocateDirect();
    Arrays.stream(keys).forEach(key -> source.add(padded(key)));
    assertThat(source.errorBound()).isPositive();
    target.merge(source);
    target.merge(source);
    source.merge(source);
    for (StreamSummary doubled : List.of(target, source)) {
      long bound = doubled.errorBound();
      assertThat(doubled.total()).isEqualTo(2L * keys.length);
      assertThat(bound).isLessThanOrEqualTo(doubled.total() / 5000);
      exact.forEach(
          (key, n) -> assertThat(doubled.estimate(padded(key))).isBetween(2 * n, 2 * n + bound));
    }
  }

  /** The counts must not add up to more than the total, since that is what bounds the error. */
  @Test
  void aLargeMergeKeepsItsGuaranteeWhileTheSourceEvicts() {
    StreamSummary source = StreamSummary.spec(9000, 1024).allocateDirect();
    LongStream.range(0, 18_000).forEach(key -> source.add(padded(key), 2 + key % 50));
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        2,
        thread -> {
          for (long key = 18_000; thread == 1 && !done.get(); key++) {
            source.add(padded(key), 1 + key % 50);
          }
          try {
            for (int round = 0; thread == 0 && round < 2; round++) {
              StreamSummary target = StreamSummary.spec(9000, 1024).allocateDirect();
              target.merge(source);
              long floor = target.errorBound();
              List<KeyCount> held = target.top(9000).entries();
              assertThat(
                      9000 * floor
                          + held.stream().mapToLong(e -> Math.max(0, e.count() - floor)).sum())
                  .isLessThanOrEqualTo(target.total());
            }
          } finally {
            done.set(true);
          }
        });
  }

  @Property(seed = "7", tries = 150)
  void boundsHoldThroughAResize(@ForAll long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    int oldCapacity = 1 + random.nextInt(30);
    int capacity = 1 + random.nextInt(30);
    StreamSummary old = StreamSummary.spec(oldCapacity, 8).allocateDirect();
    StreamSummary resized = StreamSummary.spec(capacity, 8).allocateDirect();
    KeyStream stream = List.of(KeyStream.values()).get(random.nextInt(4));
    long[] keys = stream.keys(1 + random.nextInt(600), 60, seed);
    int before = random.nextInt(keys.length);
    StreamSummary merged = StreamSummary.spec(oldCapacity, 8).allocateDirect();
    merged.addAll(keys, 0, before / 2);
    old.addAll(keys, before / 2, before - before / 2);
    old.merge(merged);
    SketchCopies.copyEntries(old, resized);
    resized.addAll(keys, before, keys.length - before);

    long bound = resized.errorBound();
    assertThat(resized.total()).isEqualTo(keys.length);
    assertThat((double) bound)
        .isLessThanOrEqualTo(
            1e-9
                + (double) before / Math.min(oldCapacity, capacity)
                + (double) (keys.length - before) / capacity);
    Map<Long, Long> exact = KeyStream.counts(keys);
    exact.forEach((key, n) -> assertThat(resized.estimate(key)).isBetween(n, n + bound));
    for (KeyCount entry : resized.top(99).entries()) {
      assertThat(exact.get(entry.keyAsLong()))
          .isBetween(entry.count() - entry.error(), entry.count());
    }
    resized.verify();
  }

  @Property(seed = "5", tries = 150)
  void boundsAreUnconditionalThroughBatchesAndMerges(@ForAll long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    SketchSpec<StreamSummary> spec = StreamSummary.spec(1 + random.nextInt(12), 8);
    StreamSummary summary = spec.allocateDirect();
    long[] exact = new long[60];
    for (int step = 0; step < 12; step++) {
      long[] keys =
          List.of(KeyStream.values())
              .get(random.nextInt(4))
              .keys(random.nextInt(80), exact.length, random.nextLong());
      long[] weights = random.longs(keys.length, 0, 2 + random.nextInt(9)).toArray();
      StreamSummary target = random.nextBoolean() ? summary : spec.allocateDirect();
      if (random.nextBoolean()) {
        target.addAll(keys, weights);
      } else {
        IntStream.range(0, keys.length).forEach(i -> target.add(keys[i], weights[i]));
      }
      if (!target.equals(summary)) {
        summary.merge(target);
      }
      IntStream.range(0, keys.length).forEach(i -> exact[(int) keys[i]] += weights[i]);

      long total = Arrays.stream(exact).sum();
      long bound = summary.errorBound();
      assertThat(summary.total()).isEqualTo(total);
      assertThat(bound).isLessThanOrEqualTo(total / spec.parameters().get("capacity").longValue());
      for (int key = 0; key < exact.length; key++) {
        assertThat(summary.estimate(key)).isBetween(exact[key], exact[key] + bound);
      }
      for (KeyCount entry : summary.top(99).entries()) {
        assertThat(exact[(int) entry.keyAsLong()])
            .isBetween(entry.count() - entry.error(), entry.count());
      }
    }
    summary.verify();
    assertThat(Sketch.fromBytes(summary.toByteArray(), StreamSummary.class).top(99))
        .isEqualTo(summary.top(99));
  }
}
