package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.kernel.heavyhitters.HitterShape;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.KeyStream;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeavyHittersTest extends TopKeysContract<HeavyHitters> {
  @Override
  protected SketchSpec<HeavyHitters> spec() {
    return HeavyHitters.spec(0.001);
  }

  /**
   * The worst streams have keys of one weight, just above the error allowed. The greatest weight
   * here is past the counts that a light entry keeps exactly.
   */
  @ParameterizedTest
  @CsvSource({"9999, 1000", "8000, 1000", "19999, 1000", "9999, 900000000000001"})
  void theWorstStreamsErrForUnderOneKeyIn256(int keys, long weight) {
    HeavyHitters sketch = spec().allocateDirect();
    // Each key is a little heavier than those before it, so that it would like their slots.
    LongStream.range(0, keys).forEach(key -> sketch.add(key, weight + key / 1000));
    long bound = sketch.errorBound();
    assertThat(bound).isEqualTo((long) Math.ceil(0.1 * 0.001 * (double) sketch.total()));
    long[] errors =
        LongStream.range(0, 100_000)
            .map(key -> sketch.estimate(key) - (key < keys ? weight + key / 1000 : 0))
            .toArray();
    assertThat(Arrays.stream(errors).min().orElseThrow()).isNotNegative();
    assertThat(Arrays.stream(errors).filter(error -> error > bound).count())
        .isLessThan(errors.length / 256);
  }

  @Test
  void asManyHeavyKeysAsThereCanBeAreAllFoundAfterNoise() {
    for (int seed = 0; seed < Effort.of(3, 30); seed++) {
      HeavyHitters sketch = spec().withSeed(seed).allocateDirect();
      long[] keys =
          LongStream.concat(
                  LongStream.range(1000, 11_000), LongStream.range(0, 190_000).map(i -> i % 900))
              .toArray();
      Arrays.stream(keys).forEach(sketch::add);
      assertReportsHeavyKeys(sketch, keys);
    }
  }

  @Test
  void aCopyGoesOnExactlyAsItsOriginalDoes() throws IOException {
    long[] keys = KeyStream.ZIPF.keys(60_000, 100_000, 2);
    HeavyHitters original = HeavyHitters.spec(0.02).allocateDirect();
    Arrays.stream(keys, 0, 30_000).forEach(original::add);
    HeavyHitters copy = Sketch.fromBytes(original.toByteArray(), HeavyHitters.class);
    for (HeavyHitters sketch : Arrays.asList(original, copy)) {
      Arrays.stream(keys, 30_000, 60_000).forEach(sketch::add);
    }
    assertThat(copy.top(1000)).isEqualTo(original.top(1000));
    assertThat(copy.toByteArray()).isEqualTo(original.toByteArray());
  }

  /**
   * The weights keep rising, so that 200 keys go on evicting each other from one set, and taking
   * over each other's light entries. Each thread also asks for a key that the other is adding.
   */
  @Test
  void noWeightIsLostOrGivenToAnotherKeyWhileKeysAreEvicted() {
    int keys = 200;
    for (int round = 0; round < Effort.of(20, 200); round++) {
      HeavyHitters sketch = HeavyHitters.spec(0.5, 8).withSeed(round).allocateDirect();
      AtomicLongArray added = new AtomicLongArray(keys);
      long[] stream = KeyStream.UNIFORM.keys(4000, keys, round);
      Race.run(
          2,
          thread -> {
            for (int i = 0; i < stream.length; i++) {
              int key = (int) stream[i];
              long weight = (long) Math.pow(1.005, i);
              sketch.add(key, weight);
              added.addAndGet(key, weight);
              int other = (int) stream[Math.max(0, i - 20 - thread)];
              long before = added.get(other);
              assertThat(sketch.estimate(other)).isGreaterThanOrEqualTo(before);
            }
          });
      TopKeys report = sketch.top(keys);
      assertThat(report.total())
          .isEqualTo(LongStream.range(0, keys).map(key -> added.get((int) key)).sum());
      for (int key = 0; key < keys; key++) {
        assertThat(sketch.estimate(key)).isGreaterThanOrEqualTo(added.get(key));
      }
      for (KeyCount entry : report.entries()) {
        assertThat(added.getAndSet((int) entry.keyAsLong(), 0))
            .isBetween(entry.lowerBound(), entry.count());
      }
      for (int key = 0; key < keys; key++) {
        assertThat(added.get(key)).isLessThanOrEqualTo(report.maxOmitted());
      }
    }
  }

  /**
   * The disk kept the page on which keys were evicted, and lost the pages of their light counts.
   */
  @Test
  void aMachineCrashLosesNoFlushedCount() throws IOException {
    Spec<HeavyHitters> spec = (Spec<HeavyHitters>) HeavyHitters.spec(0.1, 8);
    Memory memory = Memory.allocate(spec.sizeInBytes());
    HeavyHitters sketch = spec.create(memory, FileIdentity.NONE);
    long[] flushed = KeyStream.UNIFORM.keys(5000, 50, 1);
    sketch.addAll(flushed);
    long rest = HeavyHittersLayout.TABLE_OFFSET + 2 * HitterShape.SET_BYTES;
    byte[] onDisk = new byte[(int) (memory.size() - rest)];
    memory.getBytes(rest, onDisk, 0, onDisk.length);
    LongStream.range(100, 200).forEach(key -> sketch.add(key, 500));
    memory.putBytes(rest, onDisk, 0, onDisk.length);

    HeavyHitters crashed = spec.layout().attach(new Attachment(Header.parse(memory), memory, true));
    HeavyHitters merged = spec.allocateDirect();
    merged.merge(crashed);
    Map<Long, Long> exact = KeyStream.counts(flushed);
    for (HeavyHitters survivor :
        Arrays.asList(
            crashed, merged, Sketch.fromBytes(crashed.toByteArray(), HeavyHitters.class))) {
      exact.forEach(
          (key, count) ->
              assertThat(survivor.estimate(key)).isBetween(count, count + survivor.errorBound()));
      assertThat(survivor.heavyHitters().complete()).isFalse();
    }
  }
}
