package io.shmsketch.keyed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.Sketch;
import io.shmsketch.SketchContract;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class SketchMapTest extends SketchContract<SketchMap<HyperLogLog>> {
  private static final SketchSpec<CountMinSketch> COUNTS = CountMinSketch.specOfSize(4, 1);

  @Override
  protected SketchSpec<SketchMap<HyperLogLog>> spec() {
    return SketchMap.spec(HyperLogLog.spec(4), 1000).withSeed(1);
  }

  @Override
  protected SketchSpec<SketchMap<HyperLogLog>> specOfAnotherSeed() {
    return SketchMap.spec(HyperLogLog.spec(4).withSeed(5), 1000);
  }

  @Override
  protected void update(SketchMap<HyperLogLog> map, long key) {
    map.getOrCreate(key).add(key);
  }

  @Override
  protected void updateAll(SketchMap<HyperLogLog> map, long[] keys) {
    Arrays.stream(keys).forEach(key -> map.getOrCreate(key).addAll(new long[] {key}));
  }

  @Override
  protected Object answer(SketchMap<HyperLogLog> map, long key) {
    HyperLogLog sketch = map.get(key);
    return sketch == null ? -1L : sketch.estimate();
  }

  /** The contract's tests of keys compare results and need batches, so this class has its own. */
  @Override
  protected boolean takesKeys() {
    return false;
  }

  @Override
  protected boolean fitsFixedBuffer() {
    return false;
  }

  private static List<Supplier<CountMinSketch>> lookups(SketchMap<CountMinSketch> map, String key) {
    byte[] bytes = key.getBytes(UTF_8);
    int length = bytes.length;
    byte[] padded = ByteBuffer.allocate(length + 2).put(1, bytes).array();
    ByteBuffer direct = ByteBuffer.allocateDirect(length + 2).put(0, padded).slice(1, length);
    ByteBuffer heap = ByteBuffer.wrap(padded);
    UnsafeBuffer whole = new UnsafeBuffer(bytes);
    UnsafeBuffer part = new UnsafeBuffer(padded);
    Key pointer = new Key().wrap(padded, 1, length);
    CharBuffer chars = CharBuffer.wrap(key);
    return List.of(
        () -> map.getOrCreate(key),
        () -> map.getOrCreate(chars),
        () -> map.getOrCreate(bytes),
        () -> map.getOrCreate(padded, 1, length),
        () -> map.getOrCreate(direct),
        () -> map.getOrCreate(heap, 1, length),
        () -> map.getOrCreate(whole),
        () -> map.getOrCreate(part, 1, length),
        () -> map.getOrCreate(padded, 1, length, (array, index) -> array[(int) index]),
        () -> map.getOrCreate(pointer),
        () -> map.get(pointer),
        () -> map.get(key),
        () -> map.get(chars),
        () -> map.get(bytes),
        () -> map.get(padded, 1, length),
        () -> map.get(direct),
        () -> map.get(heap, 1, length),
        () -> map.get(whole),
        () -> map.get(part, 1, length),
        () -> map.get(padded, 1, length, (array, index) -> array[(int) index]));
  }

  @Test
  void anotherThreadMayPrepareTheGrowthOfASingleWritersMap() {
    var map = SketchMap.spec(HyperLogLog.spec(4), 4).singleWriter().allocateDirect();
    LongStream.range(0, 4).forEach(map::getOrCreate);
    FutureTask<Boolean> prepared = new FutureTask<>(map::prepareGrowth);
    new Thread(prepared).start();
    assertThat(prepared).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(true);
    assertThat(map.sizeInBytes()).isGreaterThan(map.spec().sizeInBytes());
  }

  @Test
  void everyFormOfAKeyFindsOneSketch() {
    SketchMap<CountMinSketch> map = SketchMap.spec(COUNTS, 1).allocateDirect();
    // The last two have the same hash code as each other, and so have the first two.
    List<String> keys = List.of("", "\0", "a\nb", "naïve 鍵 🔑", "\7\0\0\0\0\0\0\0", "Aa", "BB");
    for (String key : keys) {
      assertThat(map.get(key)).isNull();
      lookups(map, key).forEach(lookup -> lookup.get().add(1));
      assertThat(map.getOrCreate(key).total()).as(key).isEqualTo(20);
    }
    assertThat(map.getOrCreate(7).total()).isEqualTo(20);
    List<String> visited = new ArrayList<>();
    map.forEach((key, sketch) -> visited.add(key.asString()));
    assertThat(visited).isEqualTo(keys);
    assertThat(map.size()).isEqualTo(keys.size());
  }

  @Test
  void aWarmLookupMakesNoGarbage() {
    assertNoGarbage(Allocations::of);
  }

  @Test
  void aWarmLookupMakesNoGarbageOnANewVirtualThread() {
    assumeTrue(Allocations.hasVirtualThreads(), "virtual threads need Java 21");
    assertNoGarbage(Allocations::onNewVirtualThreads);
  }

  private static void assertNoGarbage(ToLongFunction<Runnable> bytesAllocated) {
    SketchMap<CountMinSketch> map = SketchMap.spec(COUNTS, 1).allocateDirect();
    for (String key : List.of("Aa", "BB", "naïve 鍵 🔑")) {
      for (Supplier<CountMinSketch> lookup : lookups(map, key)) {
        assertThat(bytesAllocated.applyAsLong(() -> lookup.get().add(1))).isZero();
      }
    }
    Runnable manyKeys =
        () -> {
          for (long key = 0; key < 300; key++) {
            map.getOrCreate(key).add(key);
            Objects.requireNonNull(map.get(key));
            map.get(-1 - key);
            map.get("absent");
          }
        };
    assertThat(bytesAllocated.applyAsLong(manyKeys)).isZero();
  }

  @Test
  void racingCreatorsShareEachSketchWhileTheMapGrows() throws IOException {
    int threads = 4;
    int keys = 30_000;
    SketchMap<CountMinSketch> map = SketchMap.spec(COUNTS, 1).allocateDirect();
    CountMinSketch kept = map.getOrCreate(0);
    Race.run(threads, thread -> LongStream.range(0, keys).forEach(k -> map.getOrCreate(k).add(k)));
    assertThat(map.sizeInBytes()).isGreaterThan(100 * map.spec().sizeInBytes());
    assertThat(map.size()).isEqualTo(keys);
    assertThat(LongStream.range(0, keys).filter(k -> map.getOrCreate(k).total() != threads))
        .isEmpty();
    kept.add(0);
    assertThat(map.getOrCreate(new byte[Long.BYTES]).total()).isEqualTo(threads + 1);
    map.verify();
  }

  @Test
  void theMapAndItsSketchesEachDeclareTheirKeys() {
    SketchMap<CountMinSketch> map =
        SketchMap.spec(COUNTS.longKeys(), 1, 4).textKeys().allocateDirect();
    map.getOrCreate("home").add(1);
    assertThatThrownBy(() -> map.getOrCreate("home").add("one")).hasMessageContaining("long keys");
    assertThatThrownBy(() -> map.getOrCreate("about")).hasMessageContaining("limit of 4 bytes");
    assertThatThrownBy(() -> map.getOrCreate("\uD83D")).hasMessageContaining("lone surrogate");
    assertThatThrownBy(() -> SketchMap.spec(COUNTS, 1).textKeys().allocateDirect().get(1))
        .hasMessageContaining("text keys");
    assertThatThrownBy(() -> SketchMap.spec(COUNTS, 1).longKeys().allocateDirect().get("1"))
        .hasMessageContaining("long keys");
    assertThat(map.size()).isOne();
  }

  @Test
  void aSketchThatGrowsCannotBeHeld() {
    assertThatThrownBy(() -> SketchMap.spec(GrowingBloomFilter.spec(10, 0.01), 1))
        .hasMessageContaining("fixed size");
    assertThatThrownBy(() -> SketchMap.spec(spec(), 1)).hasMessageContaining("fixed size");
  }

  @Test
  void aCastChecksTheInnerType() throws SketchFormatException {
    SketchMap<CountMinSketch> map = SketchMap.spec(COUNTS, 1).allocateDirect();
    map.getOrCreate("a").add(1, 5);
    Sketch read = Sketch.fromBytes(map.toByteArray(), Sketch.class);
    assertThat(SketchMap.cast(read, FrequencySketch.class).getOrCreate("a").total()).isEqualTo(5);
    assertThat(SketchMap.innerSpecOf(read.spec())).contains(COUNTS);
    assertThat(SketchMap.innerSpecOf(COUNTS)).isEmpty();
    assertThatThrownBy(() -> SketchMap.cast(read, HyperLogLog.class))
        .isInstanceOf(SpecMismatchException.class);
    assertThatThrownBy(() -> SketchMap.cast(map.getOrCreate("a"), CountMinSketch.class))
        .isInstanceOf(SpecMismatchException.class);
  }

  @Test
  void closingAnInnerSketchClosesNothingAndClosingTheMapClosesAll() {
    SketchMap<CountMinSketch> map = SketchMap.spec(COUNTS, 1).allocateDirect();
    List<CountMinSketch> kept = LongStream.range(0, 500).mapToObj(map::getOrCreate).toList();
    kept.forEach(Sketch::close);
    kept.forEach(sketch -> sketch.add(1));
    assertThat(kept).allMatch(Sketch::isLive);
    map.close();
    for (CountMinSketch sketch : List.of(kept.get(0), kept.get(499))) {
      assertThat(sketch.isLive()).isFalse();
      assertThatThrownBy(() -> sketch.add(1)).hasMessageContaining("closed");
      assertThatThrownBy(sketch::total).hasMessageContaining("closed");
    }
  }

  @Test
  void aClockReachesEverySketch() {
    AtomicLong time = new AtomicLong(1_000_000);
    SketchMap<WindowedHyperLogLog> map =
        SketchMap.spec(WindowedHyperLogLog.spec(8, Duration.ofSeconds(10), 10), 4)
            .allocateDirect()
            .withClock(time::get);
    map.getOrCreate("early").add(1);
    time.addAndGet(9000);
    map.getOrCreate("late").add(1);
    assertThat(map.getOrCreate("early").estimate()).isOne();
    time.addAndGet(2000);
    List<Long> estimates = new ArrayList<>();
    map.forEach((key, sketch) -> estimates.add(sketch.estimate()));
    assertThat(estimates).containsExactly(1L);
  }

  @Test
  void mapsOfOtherSeedsAndCapacitiesMergeKeyByKey() {
    SketchMap<CountMinSketch> target = SketchMap.spec(COUNTS, 1).allocateDirect();
    SketchMap<CountMinSketch> source = SketchMap.spec(COUNTS, 900).allocateDirect();
    assertThat(target.spec().seed()).isNotEqualTo(source.spec().seed());
    LongStream.range(0, 600).forEach(key -> target.getOrCreate(key).add(key, 1));
    LongStream.range(300, 900).forEach(key -> source.getOrCreate(key).add(key, 2));
    target.merge(source);
    assertThat(LongStream.range(0, 900).map(key -> target.getOrCreate(key).total()).toArray())
        .isEqualTo(LongStream.range(0, 900).map(k -> k < 300 ? 1 : k < 600 ? 3 : 2).toArray());
    assertThat(source.size()).isEqualTo(600);
  }

  private static void assertRefused(
      SketchMap<?> target, Sketch source, Class<? extends Exception> refusal, String message) {
    byte[] before = target.toByteArray();
    assertThatThrownBy(() -> target.merge(source))
        .isInstanceOf(refusal)
        .hasMessageContaining(message);
    assertThat(target.toByteArray()).isEqualTo(before);
  }

  @Test
  void aMergeOfUnlikeMapsChangesNothing() {
    SketchMap<CountMinSketch> source = SketchMap.spec(COUNTS.textKeys(), 1).allocateDirect();
    source.getOrCreate(1).add("a");
    source.getOrCreate("a longer key").add("a");
    Class<SpecMismatchException> mismatch = SpecMismatchException.class;
    assertRefused(SketchMap.spec(COUNTS, 1, 8).allocateDirect(), source, mismatch, "8 bytes");
    assertRefused(SketchMap.spec(COUNTS, 1).longKeys().allocateDirect(), source, mismatch, "long");
    assertRefused(
        SketchMap.spec(COUNTS.longKeys(), 1).allocateDirect(), source, mismatch, "inner keys");
    assertRefused(spec().allocateDirect(), source, mismatch, "inner type");
    assertRefused(source, COUNTS.allocateDirect(), mismatch, "type count-min");
    SketchSpec<SketchMap<CuckooFilter>> cuckoos = SketchMap.spec(CuckooFilter.spec(10), 1);
    assertRefused(cuckoos.allocateDirect(), cuckoos.allocateDirect(), mismatch, "do not merge");
  }

  @Test
  void aMergeThatTheLastSketchRefusesChangesNothing() {
    SketchSpec<SketchMap<BloomFilter>> spec = SketchMap.spec(BloomFilter.spec(1000, 0.01), 4);
    SketchMap<BloomFilter> target = spec.allocateDirect();
    SketchMap<BloomFilter> source = spec.allocateDirect();
    source.getOrCreate("first").add(1);
    source.getOrCreate("last").addAll(LongStream.range(0, 1000).toArray());
    target.getOrCreate("last").addAll(LongStream.range(1000, 2000).toArray());
    assertRefused(target, source, SketchFullException.class, "no room");
  }

  @Test
  void theMapIsAsHealthyAsItsWorstSketch() {
    SketchMap<BloomFilter> map = SketchMap.spec(BloomFilter.spec(100, 0.01), 4).allocateDirect();
    IntStream.range(0, 20).forEach(key -> map.getOrCreate(key).add(key));
    assertThat(map.health()).isEqualTo(Health.OK);
    BloomFilter full = map.getOrCreate(7).allowingOverfill();
    full.addAll(LongStream.range(0, 1000).toArray());
    assertThat(map.health().status()).isEqualTo(Health.Status.FAILING);
    assertThat(map.statistics().health()).isEqualTo(map.health());
    assertThat(map.statistics().error()).isEqualTo(full.statistics().error());
  }
}
