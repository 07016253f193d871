package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.testkit.Allocations;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.concurrent.CachedEpochClock;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the plain, counting and windowed Bloom filters do when they fill up. */
class FullnessTest {
  enum Kind {
    PLAIN,
    COUNTING,
    WINDOWED;

    SketchSpec<? extends MembershipFilter> spec(long capacity, double fpp) {
      return switch (this) {
        case PLAIN -> BloomFilter.spec(capacity, fpp);
        case COUNTING -> CountingBloomFilter.spec(capacity, fpp);
        case WINDOWED -> WindowedBloomFilter.spec(capacity, fpp, Duration.ofDays(3000), 2);
      };
    }
  }

  private static void add(MembershipFilter filter, long key) {
    if (filter instanceof DedupFilter dedup) {
      dedup.add(key);
    } else {
      ((RemovableFilter) filter).add(key);
    }
  }

  private static MembershipFilter allowingOverfill(MembershipFilter filter) {
    if (filter instanceof BloomFilter plain) {
      return plain.allowingOverfill();
    }
    return filter instanceof CountingBloomFilter counting
        ? counting.allowingOverfill()
        : ((WindowedBloomFilter) filter).allowingOverfill();
  }

  private static long[] keys(long from, long to) {
    return LongStream.range(from, to).toArray();
  }

  private static ByteBuffer formatted(SketchSpec<?> spec) {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) spec.sizeInBytes());
    spec.format(buffer);
    return buffer;
  }

  /** Adds the keys from 0 until one is refused, and returns that key. */
  private static long fill(MembershipFilter filter) {
    for (long key = 0; key < 5_000_000; key++) {
      try {
        add(filter, key);
      } catch (SketchFullException e) {
        return key;
      }
    }
    throw new AssertionError("no key was refused");
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void refusesAtAboutTwiceTheRateForEverySizeAndRate(Kind kind) {
    for (double fpp : new double[] {0.999, 0.9, 0.5, 0.3, 1e-2, 1e-4, 1e-9}) {
      double limit = Math.min(2 * fpp, (1 + fpp) / 2);
      for (long capacity : new long[] {1, 7, 100, 20_000}) {
        SketchSpec<? extends MembershipFilter> spec = kind.spec(capacity, fpp);
        for (int seed = 0; seed < (capacity > 100 ? 1 : 10); seed++) {
          MembershipFilter filter = spec.withSeed(seed).allocateDirect();
          String name = filter.toString();
          assertThat(fill(filter)).as(name).isGreaterThan(capacity);
          // In a tiny filter, a single key can multiply the rate.
          assertThat(filter.statistics().error())
              .as(name)
              .isBetween(limit, limit * (capacity > 100 ? 2 : fpp < 1e-4 ? 50 : 5));
          assertThat(filter.health().status()).as(name).isEqualTo(Health.Status.FAILING);
        }
      }
    }
  }

  @Test
  void aFilterLargerThanTheSampleRefusesAsPromptly() {
    BloomFilter filter = BloomFilter.spec(1_000_000, 0.01).allocateDirect();
    fill(filter);
    assertThat(filter.currentFalsePositiveRate()).isBetween(0.019, 0.023);
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void aRefusalChangesNothingAndABatchSaysHowFarItGot(Kind kind) {
    MembershipFilter filter = kind.spec(1000, 0.01).allocateDirect();
    SketchFullException full =
        catchThrowableOfType(SketchFullException.class, () -> filter.addAll(keys(0, 10_000)));
    assertThat(full).hasMessageContainingAll("full", "larger capacity", "growing filter");
    assertThatThrownBy(() -> add(filter, -1)).isInstanceOf(SketchFullException.class);
    MembershipFilter expected = allowingOverfill(kind.spec(1000, 0.01).allocateDirect());
    expected.addAll(keys(0, full.applied()));
    assertThat(filter.toByteArray()).isEqualTo(expected.toByteArray());
    assertThat(LongStream.range(0, full.applied())).allMatch(filter::mightContain);
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void repeatsNeverFillAFilterAndLooksMakeNoGarbage(Kind kind) {
    MembershipFilter filter = kind.spec(1000, 0.01).allocateDirect();
    filter.addAll(keys(0, 1000));
    filter.addAll(new long[100_000]);
    long[] repeats = keys(0, 1000);
    assertThat(Allocations.of(() -> filter.addAll(repeats))).isZero();
    assertThat(filter.health()).isEqualTo(Health.OK);
  }

  @Tag("slow")
  @ParameterizedTest
  @EnumSource(Kind.class)
  void manyHandlesWithAFewKeysEachNoticeToo(Kind kind) throws IOException {
    SketchSpec<? extends MembershipFilter> spec = kind.spec(5000, 0.01);
    for (int open : new int[] {100, 20_000}) {
      ByteBuffer buffer = formatted(spec);
      List<MembershipFilter> handles = new ArrayList<>();
      int refusedInARow = 0;
      for (int key = 0; key < 20_000 && refusedInARow < 100; key++) {
        if (key < open) {
          handles.add(spec.attach(buffer));
        }
        try {
          add(handles.get(key % open), key);
          refusedInARow = 0;
        } catch (SketchFullException e) {
          refusedInARow++;
        }
      }
      assertThat(handles.get(0).statistics().error()).isBetween(0.02, open == 100 ? 0.05 : 0.0201);
    }
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void onlyTheViewThatAsksMayOverfill(Kind kind) throws IOException {
    MembershipFilter filter = kind.spec(1000, 0.01).allocateDirect();
    filter.addAll(keys(0, 1000));
    allowingOverfill(filter).addAll(keys(0, 100_000));
    assertThat(LongStream.range(0, 100_000)).allMatch(filter::mightContain);
    assertThat(fill(filter)).isLessThan(2000);
    assertThat(fill(Sketch.fromBytes(filter.toByteArray(), MembershipFilter.class))).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"PLAIN", "COUNTING"})
  void aMergeThatWouldOverfillChangesNothing(Kind kind) {
    MembershipFilter target = kind.spec(1000, 0.01).allocateDirect();
    MembershipFilter same = kind.spec(1000, 0.01).allocateDirect();
    MembershipFilter different = kind.spec(1000, 0.01).allocateDirect();
    target.addAll(keys(0, 1000));
    same.addAll(keys(0, 1000));
    different.addAll(keys(1000, 2000));
    ((Mergeable) target).merge(same);
    byte[] before = target.toByteArray();
    assertThatThrownBy(() -> ((Mergeable) target).merge(different))
        .isInstanceOf(SketchFullException.class)
        .hasMessageContainingAll("merge", "larger capacity");
    assertThat(target.toByteArray()).isEqualTo(before);
    ((Mergeable) allowingOverfill(target)).merge(different);
    assertThat(LongStream.range(0, 2000)).allMatch(target::mightContain);
  }

  @Test
  void aCountingFilterTakesKeysAgainAfterRemoves() {
    CountingBloomFilter filter = CountingBloomFilter.spec(1000, 0.01).allocateDirect();
    long held = fill(filter);
    filter.removeAll(keys(500, held));
    filter.addAll(keys(-500, 0));
    assertThat(LongStream.range(-500, 500)).allMatch(filter::mightContain);
  }

  @Test
  void aWindowTakesKeysAgainAfterExpiry() {
    CachedEpochClock clock = new CachedEpochClock();
    WindowedBloomFilter shared =
        WindowedBloomFilter.spec(1000, 0.01, Duration.ofSeconds(1), 4).allocateDirect();
    WindowedBloomFilter filter = shared.withClock(clock);
    long held = fill(filter);
    clock.update(1000);
    assertThatThrownBy(() -> filter.touch(-1)).isInstanceOf(SketchFullException.class);
    shared.allowingOverfill().withClock(clock).touch(-1);
    filter.allowingOverfill().touch(-2);
    clock.update(1250);
    assertThat(filter.mightContain(-1) && filter.mightContain(-2)).isTrue();
    assertThat((double) fill(filter)).isBetween(0.9 * held, 1.1 * held);
  }

  /** Neither the union of the generations nor the sum of their rates stays low here. */
  @Test
  void keysThatAreTouchedInEverySliceCountOnce() {
    CachedEpochClock clock = new CachedEpochClock();
    WindowedBloomFilter filter =
        WindowedBloomFilter.spec(20_000, 0.001, Duration.ofSeconds(30), 30)
            .allocateDirect()
            .withClock(clock);
    for (int slice = 0; slice <= 30; slice++) {
      clock.update(slice * 1000L);
      LongStream.range(slice == 0 ? -6000 : 0, slice == 30 ? 20_000 : 14_000)
          .forEach(filter::touch);
    }
    assertThat(filter.health()).isEqualTo(Health.OK);
  }
}
