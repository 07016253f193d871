package io.shmsketch.membership;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Key;
import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.internal.type.Header;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FuseFilterTest {
  private static FuseFilter.Builder holding(double fpp, long from, long to) {
    FuseFilter.Builder builder = FuseFilter.builder(fpp);
    LongStream.range(from, to).forEach(builder::add);
    return builder;
  }

  private static void assertHolds(FuseFilter filter, long from, long to) {
    assertThat(filter.size()).isEqualTo(to - from);
    assertThat(LongStream.range(from, to).allMatch(filter::mightContain)).isTrue();
  }

  private static void assertRate(FuseFilter filter, double fpp, int probes) {
    double expected = filter.statistics().error() * probes;
    assertThat(filter.statistics().error()).isLessThanOrEqualTo(fpp);
    assertThat((double) LongStream.range(-probes, 0).filter(filter::mightContain).count())
        .isBetween(expected - 4 * Math.sqrt(expected), expected + 4 * Math.sqrt(expected));
  }

  @Test
  void everySmallSizeBuilds() {
    for (int keys = 0; keys < 3000; keys += 1 + keys / 20) {
      assertHolds(holding(0.01, 1000L * keys, 1001L * keys).build(), 1000L * keys, 1001L * keys);
    }
  }

  /** The paper's formulas leave these sizes so few cells that most attempts fail. */
  @Test
  void unluckySizesGetSpareSegments() {
    List<Number> segments = new ArrayList<>();
    for (long round = 0; round < 12; round++) {
      FuseFilter filter = holding(0.01, round << 20, (round << 20) + 3551).build();
      assertHolds(filter, round << 20, (round << 20) + 3551);
      segments.add(filter.spec().parameters().get("segments"));
    }
    assertThat(segments.stream().distinct()).hasSizeGreaterThan(1);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.9, 0.3, 0.0625, 0.05, 0.01, 0.004, 1e-4, 1e-9, 3e-15})
  void theRateIsTheOneAskedFor(double fpp) {
    FuseFilter filter = holding(fpp, 0, 20_000).build();
    assertHolds(filter, 0, 20_000);
    assertRate(filter, fpp, 300_000);
  }

  @Test
  void aFilterOfNoKeysHoldsNone() throws SketchFormatException {
    FuseFilter full = holding(0.5, 0, 100).build();
    for (Sketch empty : List.of(FuseFilter.builder(0.5).build(), full.spec().allocateDirect())) {
      empty.verify();
      assertThat(LongStream.range(0, 1000).noneMatch(((FuseFilter) empty)::mightContain)).isTrue();
      assertThat(empty.statistics().count()).isZero();
    }
  }

  @Test
  void severalShardsTakeFewBitsAndReportProgress() throws SketchFormatException {
    List<Double> progress = new ArrayList<>();
    FuseFilter filter = holding(1e-6, 0, 2_000_000).build(progress::add);
    assertHolds(filter, 0, 2_000_000);
    assertThat(progress).containsExactly(0.5, 1.0);
    assertThat(filter.sizeInBytes() * 8.0 / filter.size()).isLessThan(23);
    filter.verify();
  }

  @Tag("slow")
  @ParameterizedTest
  @ValueSource(doubles = {0.1, 0.05, 0.03, 0.01, 0.007, 0.003, 1e-3, 1e-5})
  void aMillionKeysAreWithinAFifthOfTheLeastSpacePossible(double fpp) {
    FuseFilter filter = holding(fpp, 0, 1_000_000).build();
    assertThat(filter.sizeInBytes() * 8.0 / filter.size())
        .isLessThan(1.2 * Math.log(1 / fpp) / Math.log(2));
    assertRate(filter, fpp, 10_000_000);
  }

  @Test
  void repeatsAndOrderChangeNoByte() {
    FuseFilter.Builder builder = FuseFilter.builder(0.01);
    for (long i = 700_000; i >= 0; i--) {
      builder.add(i % 30_000);
    }
    assertThat(builder.build().toByteArray())
        .isEqualTo(holding(0.01, 0, 30_000).build().toByteArray());
    assertHolds(builder.add(30_000).build(), 0, 30_001);
  }

  @Test
  void everyFormOfAKeyIsTheSameKey() {
    byte[] bytes = "key\0\0\0\0\0".getBytes(UTF_8);
    long number = 0x79656b;
    FuseFilter filter =
        FuseFilter.builder(1e-9)
            .withSeed(5)
            .add(number)
            .add(bytes)
            .add(new String(bytes, UTF_8))
            .add(new Key().wrap(ByteBuffer.wrap(bytes)))
            .addAll(new long[] {number})
            .addAll(new KeyBatch().add(bytes).add(""))
            .build();
    assertThat(filter.size()).isEqualTo(2);
    assertThat(filter.mightContain(bytes) && filter.mightContain("")).isTrue();
    assertThat(Allocations.of(() -> filter.mightContain(filter.mightContain(1) ? "a" : "b")))
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.25, 0.1})
  void aBatchGivesTheAnswersOfSingleCalls(double fpp) {
    FuseFilter filter = holding(fpp, 0, 5000).build();
    long[] keys = LongStream.range(0, 10_000).toArray();
    boolean[] answers = new boolean[keys.length];
    filter.mightContainEach(keys, 3, keys.length - 3, answers);
    assertThat(IntStream.range(3, keys.length)).allMatch(i -> answers[i] == filter.mightContain(i));
  }

  @Test
  void whatCannotBeDoneIsRefusedWithTheRemedy() {
    FuseFilter filter = FuseFilter.builder(0.01).textKeys().add("a").build();
    assertThat(filter.isReadOnly()).isTrue();
    assertThat(filter.spec().keyType()).isEqualTo(KeyType.TEXT);
    assertThatThrownBy(() -> filter.addAll(new KeyBatch().add("b")))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("build a new one");
    assertThatThrownBy(() -> FuseFilter.builder(0.01).longKeys().add("a"))
        .hasMessageContaining("declares long keys");
    assertThatThrownBy(() -> holding(0.01, 0, 1).withSeed(1)).hasMessageContaining("before");
    assertThatThrownBy(() -> FuseFilter.builder(1e-16)).hasMessageContaining("at least");
    assertThatThrownBy(() -> holding(1e-15, 0, 10_000).build()).hasMessageContaining("10000 keys");
    filter.close();
    assertThatThrownBy(() -> filter.mightContain("a")).hasMessageContaining("closed");
  }

  @Test
  void anyDamageToTheBodyIsFoundAndHarmsNoLookup() throws SketchFormatException {
    FuseFilter original = holding(0.01, 0, 100).build();
    byte[] bytes = original.toByteArray();
    ByteBuffer buffer = ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
    FuseFilter filter = (FuseFilter) original.spec().attach(buffer);
    assertHolds(filter, 0, 100);
    for (int at = Header.BYTES; at < bytes.length; at++) {
      buffer.put(at, (byte) (bytes[at] ^ 1 << at % 8));
      filter.mightContain(at);
      assertThatThrownBy(filter::verify).hasMessageContaining("checksum");
      buffer.put(at, bytes[at]);
    }
  }

  @Test
  @Tag("slow")
  void buildingStaysWithinTheStatedMemory() throws IOException {
    buildInHeap(15_000_000, 1, 8);
    buildInHeap(1_000_000, 40, 16);
  }

  @Test
  @Tag("large")
  @Timeout(1200)
  void soDoesBuildingFromHundredsOfMillionsOfKeys() throws IOException {
    buildInHeap(400_000_000, 1, 8); // The filter is larger than one buffer.
  }

  /** The collector needs a tenth of the heap free, and the JVM a little for itself. */
  private static void buildInHeap(long keys, int repeats, int bytesEach) throws IOException {
    long heap = (keys * bytesEach + (80 << 20)) * 11 / 10;
    try (ChildJvm child =
        ChildJvm.start(List.of("-Xmx" + (heap >> 20) + "m"), Build.class, keys, repeats)) {
      assertThat(child.finish()).contains("holds " + keys);
    }
  }

  /** Builds a filter of so many keys, each added so many times, and looks them all up. */
  public static final class Build {
    public static void main(String[] args) {
      long keys = Long.parseLong(args[0]);
      FuseFilter.Builder builder = FuseFilter.builder(1e-6);
      LongStream.range(0, keys * Long.parseLong(args[1])).forEach(i -> builder.add(i % keys));
      FuseFilter filter = builder.build();
      assertRate(filter, 1e-6, 20_000_000);
      System.out.println("holds " + LongStream.range(0, keys).filter(filter::mightContain).count());
    }
  }
}
