package io.shmsketch.quantile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Health;
import io.shmsketch.SketchContract;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What both quantile sketches promise. */
abstract class DistributionContract<T extends DistributionSketch> extends SketchContract<T> {
  abstract SketchSpec<T> spec(double error, ValueRange range);

  /** Returns a count that one bucket takes once, but not twice. */
  abstract long mostOfABucket();

  @Override
  protected SketchSpec<T> spec() {
    return spec(0.01, ValueRange.signed(1, 1000));
  }

  @Override
  protected boolean takesKeys() {
    return false;
  }

  @Override
  protected void update(T sketch, long key) {
    sketch.record(key);
  }

  @Override
  protected void updateAll(T sketch, long[] keys) {
    sketch.recordAll(keys, 0, keys.length);
  }

  @Override
  protected Object answer(T sketch, long key) {
    return sketch.rank((double) key);
  }

  private T withDefaults() {
    return spec(0.01, ValueRange.DEFAULT).allocateDirect();
  }

  @ParameterizedTest
  @EnumSource(Values.class)
  void everyAnswerIsWithinTheError(Values stream) {
    double[] values = stream.generate();
    double[] sorted = Arrays.stream(values).sorted().toArray();
    for (double error : new double[] {0.5, 0.05, 1.0 / 64, 0.01, 0.001}) {
      T sketch = spec(error, ValueRange.DEFAULT).allocateDirect();
      sketch.recordAll(values, 0, values.length);
      Distribution found = sketch.distribution();
      assertThat(found.count()).isEqualTo(values.length);
      double worst = 0;
      for (int step = 0; step <= 1000; step++) {
        // These ranks crowd together towards the top, and include the first and the last.
        int rank = sorted.length - (int) ((sorted.length - 1) * Math.pow(step / 1000.0, 3));
        double exact = sorted[rank - 1];
        double miss = Math.abs(found.quantile((double) rank / sorted.length) - exact);
        worst = Math.max(worst, miss == 0 ? 0 : miss / Math.abs(exact));
      }
      if (System.getProperty("text") != null) {
        System.out.printf(
            Locale.ROOT,
            "%s, %d values, asked %s: worst %.5f%n",
            stream,
            values.length,
            error,
            worst);
      }
      assertThat(worst).isLessThanOrEqualTo(error);
      double magnitude = Arrays.stream(values).map(Math::abs).average().orElseThrow();
      assertThat(sketch.mean())
          .isCloseTo(Arrays.stream(values).average().orElseThrow(), within(error * magnitude));
      double cut = sorted[sorted.length * 9 / 10];
      assertThat(sketch.rank(cut))
          .isBetween(
              Arrays.stream(values).filter(value -> value * (1 + error) < cut).count(),
              Arrays.stream(values).filter(value -> value * (1 - error) < cut).count());
    }
  }

  @Test
  void smallIntegersAreExactAndSoAreTheirRanks() {
    T sketch = withDefaults();
    IntStream.rangeClosed(1, 100).forEach(sketch::record);
    for (int value = 1; value <= 100; value++) {
      assertThat(sketch.quantile(value / 100.0)).isEqualTo(value);
      assertThat(sketch.rank(value)).isEqualTo(value - 1);
    }
    assertThat(sketch.quantiles(1, 0, 0.5)).containsExactly(100, 1, 50);
    assertThat(sketch.mean()).isEqualTo(50.5);
    assertThat(sketch.sum()).isEqualTo(sketch.distribution().sum()).isEqualTo(5050);
    assertThat(sketch.rank(Double.POSITIVE_INFINITY)).isEqualTo(100);
  }

  @Test
  void theDefaultRangeHoldsEveryLongAndBothZeros() {
    T sketch = withDefaults();
    sketch.recordAll(new long[] {7, Long.MIN_VALUE, Long.MAX_VALUE, 0, 7}, 1, 4);
    sketch.record(-0.0);
    assertThat(sketch.distribution().buckets())
        .extracting(Distribution.Bucket::value)
        .containsExactly(-0x1p63, 0.0, 0x1p63);
    assertThat(sketch.count()).isEqualTo(4);
  }

  @Test
  void aValueIsAcceptedJustIfTheRangeHasItAndLiesInItsBucket() {
    SplittableRandom random = new SplittableRandom(3);
    for (int round = 0; round < 100; round++) {
      double smallest = Math.pow(10, random.nextDouble(-250, 247));
      double largest = smallest * (round % 10 == 0 ? 1 : random.nextDouble(1, 1000));
      ValueRange range = new ValueRange(smallest, largest, random.nextBoolean());
      double error = Math.pow(10, random.nextDouble(-2.5, 0));
      T sketch = spec(error, range).allocateDirect();
      IntervalReader reader = sketch.intervals();
      double inside = smallest + random.nextDouble() * (largest - smallest);
      for (double magnitude :
          List.of(Math.nextDown(smallest), smallest, inside, largest, Math.nextUp(largest))) {
        for (double value : List.of(magnitude, -magnitude)) {
          if (range.contains(value)) {
            sketch.record(value);
            Distribution.Bucket bucket = reader.next().buckets().get(0);
            assertThat(value).isBetween(bucket.low(), bucket.high());
            assertThat(bucket.value())
                .isCloseTo(bucket.low(), within(error * Math.abs(bucket.low())))
                .isCloseTo(bucket.high(), within(error * Math.abs(bucket.high())));
          } else if (range.accepts(value)) {
            assertThat(magnitude).isLessThan(smallest);
            sketch.record(value);
            assertThat(reader.next().quantiles(0, 1)).containsExactly(0, 0);
          } else {
            assertThatThrownBy(() -> sketch.record(value)).hasMessageContaining(range.toString());
          }
        }
      }
    }
  }

  @Test
  void aValueUnderTheRangeCountsAsZeroAndIsReported() {
    T sketch = withDefaults();
    sketch.record(0.1 + 0.2 - 0.3);
    sketch.record(0.0, 99);
    assertThat(sketch.distribution().buckets())
        .containsExactly(new Distribution.Bucket(0, 0, 0, 100));
    assertThat(sketch.countUnderRange()).isOne();
    assertThat(sketch.health()).isEqualTo(Health.OK);
    T other = withDefaults();
    other.recordAll(new double[] {-Double.MIN_VALUE, 1e-10}, 0, 2);
    sketch.merge(other);
    assertThat(sketch.count()).isEqualTo(102);
    assertThat(sketch.health().advice()).startsWith("3 values were smaller than 1.0E-9");
  }

  @Test
  void badInputIsRefusedAndChangesNothing() {
    T sketch = withDefaults();
    for (double bad : new double[] {Double.NaN, 1 / 0.0, -1 / 0.0, -2e19}) {
      assertThatThrownBy(() -> sketch.record(bad, 0)).hasMessageContaining("not " + bad);
      assertThatThrownBy(() -> sketch.recordAll(new double[] {1, bad}, 0, 2))
          .isInstanceOf(IllegalArgumentException.class);
    }
    assertThatThrownBy(() -> sketch.record(1, -1)).hasMessageContaining("count");
    assertThatThrownBy(() -> sketch.recordAll(new long[2], 1, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
    sketch.record(1, 0);
    assertThat(sketch.isEmpty()).isTrue();
    assertThatThrownBy(() -> sketch.quantile(99)).hasMessageContaining("from 0 to 1");
    assertThatThrownBy(() -> sketch.rank(Double.NaN)).hasMessageContaining("NaN");
    assertThatThrownBy(() -> spec(0, ValueRange.DEFAULT)).hasMessageContaining("error");
    assertThatThrownBy(() -> spec(1e-6, ValueRange.DEFAULT)).hasMessageContaining("too many");
    assertThatThrownBy(() -> ValueRange.signed(0, 1)).hasMessageContaining("includes zero");
    assertThatThrownBy(() -> sketch.merge(spec(0.02, ValueRange.DEFAULT).allocateDirect()))
        .isInstanceOf(SpecMismatchException.class);
  }

  @Test
  void anEmptySketchSaysSo() {
    T sketch = withDefaults();
    for (Quantiles empty : List.of(sketch, sketch.distribution())) {
      assertThat(empty.isEmpty()).isTrue();
      assertThat(empty.sum()).isZero();
      assertThatThrownBy(empty::min).hasMessageContaining("no values");
      assertThatThrownBy(empty::mean).hasMessageContaining("no values");
      assertThatThrownBy(() -> empty.quantiles(0.5)).hasMessageContaining("no values");
    }
  }

  @Test
  void aCountThatWouldOverflowIsRefusedByRecordAndMerge() {
    T sketch = spec().allocateDirect();
    sketch.record(1);
    sketch.record(9, mostOfABucket());
    sketch.record(20);
    for (Runnable tooMany :
        List.<Runnable>of(
            () -> sketch.record(9, mostOfABucket()),
            () -> sketch.record(1, Long.MAX_VALUE),
            () -> sketch.merge(sketch))) {
      assertThatThrownBy(tooMany::run).isInstanceOf(UpdateRefusedException.class);
    }
    assertThat(sketch.count()).isEqualTo(mostOfABucket() + 2);
    assertThat(sketch.quantiles(0, 0.5, 1)).containsExactly(1, 9, 20);
  }

  @Test
  void eachReaderSeesEveryRacingValueInExactlyOneInterval() {
    T sketch = spec().allocateDirect();
    sketch.record(500);
    IntervalReader[] readers = {sketch.intervals(), sketch.intervals()};
    AtomicInteger writers = new AtomicInteger(2);
    Race.run(
        4,
        thread -> {
          if (thread >= readers.length) {
            IntStream.range(0, 300_000).forEach(i -> sketch.record(i % 2, 1 + i % 2));
            writers.decrementAndGet();
            return;
          }
          long zeros = 0;
          long all = 0;
          for (boolean last = false; !last; ) {
            last = writers.get() == 0;
            Distribution interval = readers[thread].next();
            zeros += interval.rank(1);
            all += interval.count();
          }
          assertThat(List.of(zeros, all)).containsExactly(300_000L, 900_000L);
        });
  }

  private Runnable everySingleCall() {
    T sketch = spec().allocateDirect();
    long[] batch = {1, 2, 3};
    return () -> {
      sketch.record(5);
      sketch.record(-2.5, 3);
      sketch.recordAll(batch, 0, 3);
      if (sketch.quantile(0.5) + sketch.mean() > (double) (sketch.count() + sketch.rank(1))) {
        throw new AssertionError();
      }
    };
  }

  @Test
  void recordsAndQueriesAllocateNothing() {
    assertThat(Allocations.of(everySingleCall())).isZero();
  }

  @Test
  void recordsAndQueriesAllocateNothingOnANewVirtualThread() {
    assumeTrue(Allocations.hasVirtualThreads(), "virtual threads need Java 21");
    assertThat(Allocations.onNewVirtualThreads(everySingleCall())).isZero();
  }
}
