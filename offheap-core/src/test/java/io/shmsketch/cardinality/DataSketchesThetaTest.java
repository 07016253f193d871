package io.shmsketch.cardinality;

import static io.shmsketch.cardinality.ThetaSketchTest.counting;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.key.DataSketchesHashes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.datasketches.common.Family;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.HashIterator;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketch;
import org.apache.datasketches.theta.Union;
import org.apache.datasketches.theta.UpdateSketch;
import org.apache.datasketches.theta.UpdateSketchBuilder;
import org.apache.datasketches.thetacommon.ThetaUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnJre;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exchanges Theta sketches with the real library. */
@EnabledOnJre(
    value = {JRE.JAVA_17, JRE.JAVA_21},
    disabledReason = "this release of DataSketches refuses other versions of Java")
class DataSketchesThetaTest {
  private static UpdateSketch theirs(UpdateSketchBuilder builder, long from, long to) {
    UpdateSketch sketch = builder.setNominalEntries(512).build();
    LongStream.range(from, to).forEach(sketch::update);
    return sketch;
  }

  private static CompactSketch exported(ThetaSketch sketch) {
    return CompactSketch.heapify(Memory.wrap(sketch.toDataSketchesBytes()), sketch.spec().seed());
  }

  private static List<Long> hashesBelow(long theta, Sketch sketch) {
    List<Long> hashes = new ArrayList<>();
    for (HashIterator each = sketch.iterator(); each.next(); ) {
      hashes.add(each.get());
    }
    return hashes.stream().filter(hash -> hash < theta).sorted().toList();
  }

  private static void assertSameSample(Sketch actual, Sketch expected) {
    long theta = Math.min(actual.getThetaLong(), expected.getThetaLong());
    assertThat(hashesBelow(theta, actual)).isNotEmpty().isEqualTo(hashesBelow(theta, expected));
  }

  @ParameterizedTest
  @ValueSource(longs = {9001, 0, -5, 1L << 40})
  void everyKindOfKeyHasTheSameHash(long seed) {
    ThetaSketch ours = ThetaSketch.spec(512).withSeed(seed).allocateDirect();
    UpdateSketch theirs = theirs(UpdateSketch.builder().setSeed(seed), 0, 0);
    SplittableRandom random = new SplittableRandom(1);
    for (int length = 0; length < 70; length++) {
      byte[] bytes = new byte[length];
      random.nextBytes(bytes);
      String text = "é鍵🔑".repeat(length % 3) + "x".repeat(length);
      long number = random.nextLong();
      ours.add(bytes);
      ours.add(new Key().wrap(ByteBuffer.allocateDirect(length + 3).put(3, bytes), 3, length));
      ours.add(text);
      ours.addAll(new KeyBatch().add(text).add(bytes).add(number));
      ours.add(-length);
      ours.add(Double.doubleToLongBits(length + 0.5));
      theirs.update(bytes);
      theirs.update(text);
      theirs.update(number);
      theirs.update(-length);
      theirs.update(length + 0.5);
    }
    assertThat(ours.toDataSketchesBytes()).isEqualTo(theirs.compact().toByteArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 300, 20_000})
  void anExportCountsThereAsItDoesHere(int keys) {
    ThetaSketch ours = counting(512, 0, keys);
    Sketch wrapped = Sketch.wrap(Memory.wrap(ours.toDataSketchesBytes()));
    for (Sketch there : List.of(exported(ours), wrapped)) {
      assertThat(Math.round(there.getEstimate())).isEqualTo(ours.estimate());
      assertThat(there.isEmpty()).isEqualTo(keys == 0);
      assertThat(there.isEstimationMode()).isEqualTo(!ours.isExact());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 300, 20_000})
  void aUnionOnEitherSideCountsTheOverlapOnce(int keys) throws SketchFormatException {
    ThetaSketch ours = counting(512, 0, keys);
    UpdateSketch theirs = theirs(UpdateSketch.builder(), keys / 2, keys + keys / 2);
    UpdateSketch whole = theirs(UpdateSketch.builder(), 0, keys + keys / 2);
    assertSameSample(SetOperation.builder().buildUnion().union(exported(ours), theirs), whole);
    assertSameSample(
        SetOperation.builder().buildIntersection().intersect(exported(ours), theirs),
        theirs(UpdateSketch.builder(), keys / 2, keys));
    ours.mergeDataSketchesBytes(theirs.compact().toByteArray());
    assertSameSample(exported(ours), whole);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 9, 300, 20_000})
  void everyFormImportsWhole(int keys) throws SketchFormatException {
    for (UpdateSketchBuilder builder :
        List.of(
            UpdateSketch.builder(),
            UpdateSketch.builder().setFamily(Family.ALPHA),
            UpdateSketch.builder().setP(0.01f))) {
      UpdateSketch theirs = theirs(builder, 0, keys);
      assertImports(theirs.compact(false, null).toByteArray(), theirs.compact());
      assertImports(theirs.compact().toByteArray(), theirs.compact());
      assertImports(theirs.compact().toByteArrayCompressed(), theirs.compact());
      assertImports(theirs.toByteArray(), theirs.compact());
      Union union = SetOperation.builder().buildUnion();
      union.union(theirs);
      assertImports(union.toByteArray(), union.getResult());
    }
  }

  private static void assertImports(byte[] bytes, CompactSketch expected)
      throws SketchFormatException {
    ThetaSketch ours = counting(4096, 0, 0);
    ours.mergeDataSketchesBytes(bytes);
    assertThat(exported(ours).getThetaLong()).isEqualTo(expected.getThetaLong());
    assertThat(hashesBelow(Long.MAX_VALUE, exported(ours)))
        .isEqualTo(hashesBelow(Long.MAX_VALUE, expected));
  }

  @Test
  void anotherSeedIsRefusedUnlessTheSketchIsEmpty() throws SketchFormatException {
    ThetaSketch ours = counting(64, 0, 0);
    ours.mergeDataSketchesBytes(theirs(UpdateSketch.builder().setSeed(1), 0, 0).toByteArray());
    byte[] other = theirs(UpdateSketch.builder().setSeed(1), 0, 1).compact().toByteArray();
    assertThatThrownBy(() -> ours.mergeDataSketchesBytes(other))
        .isInstanceOf(SpecMismatchException.class)
        .hasMessageContaining("seed");
    assertThat(ours.estimate()).isZero();

    long forbidden =
        LongStream.iterate(0, seed -> seed + 1)
            .filter(seed -> DataSketchesHashes.ofSeed(seed) == 0)
            .findFirst()
            .orElseThrow();
    assertThatThrownBy(() -> ThetaUtil.computeSeedHash(forbidden)).hasMessageContaining("zero");
    assertThatThrownBy(() -> ThetaSketch.spec(64).withSeed(forbidden)).hasMessageContaining("seed");
  }

  @Test
  void damagedBytesAreRefusedAndChangeNothing() {
    UpdateSketch theirs = theirs(UpdateSketch.builder(), 0, 5000);
    byte[] compact = theirs.compact().toByteArray();
    List<byte[]> damaged = new ArrayList<>();
    for (byte[] whole :
        List.of(compact, theirs.compact().toByteArrayCompressed(), theirs.toByteArray())) {
      for (int length : new int[] {0, 7, 8, 15, 16, 23, 24, whole.length - 1, whole.length + 8}) {
        damaged.add(Arrays.copyOf(whole, length));
      }
    }
    // The preamble's size, version, family, flags, count and theta, and a hash.
    for (int at : new int[] {0, 1, 2, 5, 8, 11, 23, 47, compact.length - 1}) {
      damaged.add(compact.clone());
      damaged.get(damaged.size() - 1)[at] ^= (byte) 0xFF;
    }
    ThetaSketch ours = counting(64, 0, 10);
    byte[] before = ours.toByteArray();
    for (byte[] bytes : damaged) {
      assertThatThrownBy(() -> ours.mergeDataSketchesBytes(bytes))
          .isInstanceOf(SketchFormatException.class)
          .hasMessageStartingWith("not a DataSketches Theta sketch: ");
    }
    assertThatThrownBy(() -> ours.mergeDataSketchesBytes(new HllSketch().toCompactByteArray()))
        .hasMessageContaining("it is a HyperLogLog");
    assertThat(ours.toByteArray()).isEqualTo(before);
  }
}
