package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.datasketches.hash.MurmurHash3;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.memory.WritableMemory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnJre;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Exchanges HyperLogLogs with the real library. */
@EnabledOnJre(
    value = {JRE.JAVA_17, JRE.JAVA_21},
    disabledReason = "this release of DataSketches refuses other versions of Java")
class DataSketchesHyperLogLogTest {
  /** Keys whose ranks are so high that four bits cannot hold them beside those of other keys. */
  private static final long[] HIGH_RANKS =
      LongStream.iterate(-1, key -> key - 1)
          .filter(key -> MurmurHash3.hash(key, 9001)[1] >>> (Long.SIZE - 17) == 0)
          .limit(5)
          .toArray();

  private static HyperLogLog ours(int precision, long from, long to) {
    HyperLogLog sketch = HyperLogLog.dataSketchesSpec(precision).allocateDirect();
    sketch.addAll(LongStream.range(from, to).toArray());
    return sketch;
  }

  private static HllSketch theirs(HllSketch sketch, long from, long to) {
    LongStream.range(from, to).forEach(sketch::update);
    return sketch;
  }

  private static byte[] afterImporting(int precision, byte[] bytes) throws SketchFormatException {
    HyperLogLog sketch = ours(precision, 0, 0);
    sketch.mergeDataSketchesBytes(bytes);
    return sketch.toByteArray();
  }

  @ParameterizedTest
  @CsvSource({"4, 4", "4, 7", "10, 10", "10, 12", "18, 21"})
  void everyFormImportsAsTheSameKeysWould(int precision, int theirPrecision)
      throws SketchFormatException {
    // Past precision 12 only coupons are tried here, since arrays take very many keys.
    for (int keys : new int[] {0, 1, 40, theirPrecision > 12 ? 1000 : 5000}) {
      for (long[] high : List.of(new long[0], HIGH_RANKS)) {
        HyperLogLog expected = ours(precision, 0, keys);
        expected.addAll(high);
        byte[] bytes = expected.toByteArray();
        for (byte[] form : everyForm(theirPrecision, keys, high)) {
          assertThat(Arrays.equals(afterImporting(precision, form), bytes))
              .as("%d keys as %s", keys, Arrays.toString(Arrays.copyOf(form, 8)))
              .isTrue();
        }
      }
    }
  }

  private static List<byte[]> everyForm(int precision, int keys, long[] firstKeys) {
    List<byte[]> forms = new ArrayList<>();
    for (TgtHllType type : TgtHllType.values()) {
      WritableMemory memory =
          WritableMemory.allocate(
              HllSketch.getMaxUpdatableSerializationBytes(precision, type) + 256);
      // At precision 4, DataSketches 6.2 fails to serialize its own sketch in memory.
      HllSketch other =
          precision > 4 ? new HllSketch(precision, type, memory) : new HllSketch(precision, type);
      for (HllSketch sketch : List.of(new HllSketch(precision, type), other)) {
        Arrays.stream(firstKeys).forEach(sketch::update);
        theirs(sketch, 0, keys);
        forms.add(sketch.toCompactByteArray());
        forms.add(sketch.toUpdatableByteArray());
      }
    }
    Union union = new Union(precision);
    union.update(theirs(new HllSketch(precision), 0, keys / 2));
    union.update(theirs(new HllSketch(precision, TgtHllType.HLL_8), keys / 3, keys));
    Arrays.stream(firstKeys).forEach(union::update);
    forms.add(union.toUpdatableByteArray());
    forms.add(union.toCompactByteArray());
    forms.add(union.getResult(TgtHllType.HLL_4).toCompactByteArray());
    return forms;
  }

  @Test
  void anArrayOfTheHighestPrecisionImports() throws SketchFormatException {
    byte[] array = theirs(new HllSketch(21), 0, 250_000).toCompactByteArray();
    assertThat(array.length).isGreaterThan(1 << 20);
    assertThat(afterImporting(18, array)).isEqualTo(ours(18, 0, 250_000).toByteArray());
  }

  @Test
  void textAndBytesHaveTheSameHashAndTheEmptyKeyIsNotCounted() throws SketchFormatException {
    HyperLogLog ours = ours(12, 0, 0);
    assertThat(ours.add("") || ours.add(new byte[0])).isFalse();
    HllSketch theirs = new HllSketch(12);
    for (int length = 0; length < 70; length++) {
      ours.add("é".repeat(length));
      ours.add(new byte[length]);
      theirs.update("é".repeat(length));
      theirs.update(new byte[length]);
    }
    assertThat(afterImporting(12, theirs.toCompactByteArray())).isEqualTo(ours.toByteArray());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 100, 3000, 50_000})
  void anExportUnitedThereCountsTheOverlapOnce(int keys) throws SketchFormatException {
    HyperLogLog ours = ours(12, 0, keys);
    Memory export = Memory.wrap(ours.toDataSketchesBytes());
    for (HllSketch there : List.of(HllSketch.heapify(export), HllSketch.wrap(export))) {
      assertThat(there.isEmpty()).isEqualTo(keys == 0);
      assertThat(there.getEstimate())
          .isCloseTo((double) ours.estimate(), within(0.5 + keys * 0.01));
      HllSketch other = theirs(new HllSketch(12), keys / 2, keys * 3L / 2);
      for (List<HllSketch> order : List.of(List.of(there, other), List.of(other, there))) {
        Union union = new Union(12);
        order.forEach(union::update);
        assertThat(union.getEstimate()).isCloseTo(keys * 1.5, within(0.5 + keys * 0.06));
        assertThat(afterImporting(12, union.getResult().toCompactByteArray()))
            .isEqualTo(ours(12, 0, keys * 3L / 2).toByteArray());
      }
    }
  }

  @Test
  void precisionsCombineHereAsTheyDoThere() {
    HyperLogLog coarse = ours(8, 0, 6000);
    HyperLogLog fine = ours(13, 4000, 10_000);
    assertThat(HyperLogLog.unionOf(List.of(fine, coarse)).toByteArray())
        .isEqualTo(ours(8, 0, 10_000).toByteArray());
    assertThat(coarse.overlap(fine)).isEqualTo(coarse.overlap(ours(8, 4000, 10_000)));
  }

  @Test
  void itKeepsItsHashInAnExportOfItsOwn() throws SketchFormatException {
    SketchSpec<HyperLogLog> spec = HyperLogLog.dataSketchesSpec(12);
    assertThat(Sketch.fromBytes(ours(12, 0, 9).toByteArray(), Sketch.class).spec()).isEqualTo(spec);
    assertThatThrownBy(() -> spec.withSeed(1)).hasMessageContaining("seed");
    HyperLogLog plain = HyperLogLog.spec(12).allocateDirect();
    assertThatThrownBy(() -> plain.merge(ours(12, 0, 9))).hasMessageContaining("hash");
    assertThatThrownBy(plain::toDataSketchesBytes).hasMessageContaining("DataSketches-compatible");
  }

  @Test
  void damagedOrCoarserBytesAreRefusedAndChangeNothing() {
    List<byte[]> damaged = new ArrayList<>();
    for (int keys : new int[] {3, 40, 5000}) {
      for (byte[] whole : everyForm(10, keys, keys > 40 ? HIGH_RANKS : new long[0])) {
        for (int length : new int[] {0, 7, 11, whole.length - 1, whole.length + 4}) {
          damaged.add(Arrays.copyOf(whole, length));
        }
        for (int at : keys > 40 ? new int[] {0, 1, 2, 3, 7, 23, 100} : new int[] {0, 1, 2, 3, 7}) {
          damaged.add(whole.clone());
          damaged.get(damaged.size() - 1)[at] ^= 0x51;
        }
      }
    }
    HyperLogLog ours = ours(10, 0, 10);
    byte[] before = ours.toByteArray();
    for (byte[] bytes : damaged) {
      assertThatThrownBy(
              () -> ours.mergeDataSketchesBytes(bytes), Arrays.toString(Arrays.copyOf(bytes, 8)))
          .isInstanceOf(SketchFormatException.class)
          .hasMessageStartingWith("not a DataSketches HyperLogLog: ");
    }
    assertThatThrownBy(() -> ours.mergeDataSketchesBytes(ours(9, 0, 99).toDataSketchesBytes()))
        .isInstanceOf(SpecMismatchException.class)
        .hasMessageContaining("create this one with precision 9");
    assertThat(ours.toByteArray()).isEqualTo(before);
  }
}
