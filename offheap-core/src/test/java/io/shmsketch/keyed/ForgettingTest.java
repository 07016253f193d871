package io.shmsketch.keyed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shmsketch.Health;
import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.internal.format.FileIdentity;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Copy;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.IntervalReader;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that are removed or forgotten, the reuse of their space, and the handles that were kept. */
class ForgettingTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final long LIFE = 70_000;
  private static final SketchSpec<WindowedCountMinSketch> COUNTS =
      WindowedCountMinSketch.spec(0.2, 0.2, MINUTE, 6);

  private final AtomicLong time = new AtomicLong(LIFE * 1000);

  private <T extends Sketch> SketchMap<T> mapOf(SketchSpec<T> inner, int capacity) {
    return SketchMap.spec(inner, capacity).allocateDirect().withClock(time::get);
  }

  private static Stream<SketchSpec<?>> examples(boolean windowed) {
    return Stream.concat(
            SketchType.all().stream()
                .filter(type -> !type.name().equals("fuse"))
                .<SketchSpec<?>>map(type -> TypeDescriptor.exampleOf(type, 500)),
            Stream.of(ExactSet.spec(20, MINUTE)))
        .filter(spec -> ((Spec<?>) spec).layout().fixed().isPresent())
        .filter(spec -> (Windows.lifeMillis((Spec<?>) spec) != 0) == windowed);
  }

  static Stream<SketchSpec<?>> windows() {
    return examples(true);
  }

  static Stream<SketchSpec<?>> others() {
    return examples(false);
  }

  private static void add(Sketch sketch, int keys) {
    if (sketch instanceof KeySink sink) {
      sink.addAll(LongStream.range(0, keys).toArray());
    } else if (sketch instanceof DistributionSketch values) {
      values.record(1, keys);
    }
  }

  @Test
  void aDashboardWithAHundredLiveKeysStaysItsSizeForFourWeeks() throws IOException {
    SketchMap<WindowedHyperLogLog> map =
        SketchMap.spec(WindowedHyperLogLog.spec(6, Duration.ofHours(1), 6), 100)
            .onEventTime()
            .allocateDirect()
            .withClock(time::get);
    WindowedHyperLogLog home = map.getOrCreate("home");
    for (long key = 0; key < 28 * 24 * 85; key++) {
      time.addAndGet(3_600_000 / 85);
      WindowedHyperLogLog page = map.getOrCreate(key);
      assertThat(page.estimate()).isZero();
      page.add(key);
      home.add(1);
    }
    map.verify();
    assertThat(map.size()).isBetween(86L, 101L);
    assertThat(map.get("home").estimate()).isOne();
    assertThat(map.sizeInBytes()).isLessThan(3 * map.spec().sizeInBytes());
  }

  @ParameterizedTest
  @MethodSource("windows")
  void aKeptWindowStandsForItsKeyAfterItsSpaceIsReused(SketchSpec<?> inner) {
    time.set(Duration.ofDays(1).toMillis());
    SketchMap<?> map = mapOf(inner, 1);
    Sketch kept = map.getOrCreate("idle");
    add(kept, 1);
    time.addAndGet(Windows.lifeMillis((Spec<?>) inner));
    assertThat(map.get("idle")).isNull();
    add(map.getOrCreate("next"), 5);
    assertThat(map.sizeInBytes()).isEqualTo(map.spec().sizeInBytes());
    assertThat(kept.statistics().count()).isZero();
    assertThat(map.size()).isOne();

    add(kept, 2);
    assertThat(map.get("next").statistics().count()).isEqualTo(5);
    assertThat(List.of(kept, map.get("idle"))).allMatch(idle -> idle.statistics().count() == 2);
    assertThat(map.remove("idle")).isTrue();
    assertThat(kept.statistics().count()).isZero();
    add(map.getOrCreate("idle"), 3);
    assertThat(kept.statistics().count()).isEqualTo(3);
    assertThat(kept.isLive()).isTrue();
  }

  @ParameterizedTest
  @MethodSource("others")
  void anyOtherKeptHandleNeverShowsOrChangesAnotherKey(SketchSpec<?> inner) {
    SketchMap<?> map = mapOf(inner, 1);
    Sketch kept = map.getOrCreate("old");
    add(kept, 3);
    assertThat(map.remove("old") && !map.remove("old") && map.get("old") == null).isTrue();
    time.addAndGet(10 * MINUTE.toMillis());
    assertThat(map.getOrCreate("new").statistics().count()).isZero();
    assertThat(map.sizeInBytes()).isEqualTo(map.spec().sizeInBytes());
    assertThat(kept.isLive()).isFalse();
    assertThat(kept.spec()).isEqualTo(map.innerSpec());

    // These say what the sketch is, and not what it holds.
    Set<String> blind =
        Set.of(
            "spec",
            "sizeInBytes",
            "snapshotTime",
            "isLive",
            "isReadOnly",
            "releaseWriter",
            "preTouch",
            "flush",
            "close",
            "toString",
            "standardError",
            "error",
            "range",
            "minValue",
            "maxValue",
            "allowingOverfill",
            "capacity",
            "cursor");
    for (Method method : kept.getClass().getMethods()) {
      if (method.getDeclaringClass() != Object.class
          && !Modifier.isStatic(method.getModifiers())
          && !blind.contains(method.getName())
          && !method.getName().matches("to(Redis|DataSketches).*")
          && Arrays.stream(method.getParameterTypes())
              .allMatch(type -> type == long.class || type == int.class)) {
        Object[] numbers = new Object[method.getParameterCount()];
        Arrays.setAll(numbers, index -> index + 1);
        assertThat(catchThrowable(() -> method.invoke(kept, numbers)))
            .as(method.toString())
            .hasCauseInstanceOf(SketchRetiredException.class);
      }
    }
  }

  @Test
  void aRemovedHyperLogLogIsNotExported() {
    SketchMap<HyperLogLog> map = SketchMap.spec(HyperLogLog.redisSpec(), 1).allocateDirect();
    HyperLogLog kept = map.getOrCreate("key");
    map.remove("key");
    assertThatThrownBy(kept::toRedisValue).isInstanceOf(SketchRetiredException.class);
  }

  @Test
  void anIntervalHasAllThatCameAfterItsKeyWasRemoved() {
    SketchMap<WindowedQuantileSketch> map =
        SketchMap.spec(WindowedQuantileSketch.spec(0.01, Duration.ofHours(1), 1), 4)
            .onEventTime()
            .allocateDirect()
            .withClock(() -> 1000);
    WindowedQuantileSketch kept = map.getOrCreate("key");
    kept.record(5, 3);
    IntervalReader intervals = kept.intervals();
    map.remove("key");
    kept.record(5);
    assertThat(intervals.next().count()).isEqualTo(1);
    kept.record(5, 2);
    assertThat(intervals.next().count()).isEqualTo(2);
  }

  @Test
  void aRemovedSketchRestsBeforeItsSpaceIsReused() {
    SketchMap<HyperLogLog> map = mapOf(HyperLogLog.spec(14), 1);
    map.getOrCreate("old").add(1);
    map.remove("old");
    time.addAndGet(10 * MINUTE.toMillis() - 1);
    assertThat(map.getOrCreate("old").estimate()).isZero();
    assertThat(map.sizeInBytes()).isGreaterThan(map.spec().sizeInBytes());
  }

  /** The clock is read in the middle of an update, so the key loses its space just there. */
  @Test
  void aWriterThatIsOvertakenCountsOnceUnderItsOwnKey() {
    SketchMap<WindowedCountMinSketch> map = mapOf(COUNTS, 1);
    Runnable[] meanwhile = {() -> {}};
    WindowedCountMinSketch slow =
        map.getOrCreate("slow")
            .withClock(
                () -> {
                  Runnable once = meanwhile[0];
                  meanwhile[0] = () -> {};
                  once.run();
                  return time.get();
                });
    meanwhile[0] =
        () -> {
          time.addAndGet(LIFE);
          map.getOrCreate("next").add(1, 100);
        };
    slow.add(1);
    assertThat(List.of(map.get("slow").total(), map.get("next").total())).containsExactly(1L, 100L);
  }

  /** A batch reads the clock once for a group of keys, and the key is removed just there. */
  @Test
  void aBatchWhoseKeyIsRemovedGoesOnInItsNewPlace() {
    SketchMap<WindowedCountMinSketch> map = mapOf(COUNTS, 4);
    map.getOrCreate("key").add(1);
    AtomicBoolean once = new AtomicBoolean(true);
    map.getOrCreate("key")
        .withClock(
            () -> {
              if (once.getAndSet(false)) {
                map.remove("key");
              }
              return time.get();
            })
        .addAll(new long[] {1, 2, 3});
    assertThat(map.get("key").total()).isEqualTo(3);
  }

  /** The copy must grow for its second key, which loses its space to another key just there. */
  @Test
  void anExportLeavesOutAKeyWhoseSpaceIsReusedMeanwhile() throws IOException {
    SketchMap<HyperLogLog> map = mapOf(HyperLogLog.spec(14), 1);
    map.getOrCreate("stays").add(1);
    map.getOrCreate("goes").add(1);
    Backing interrupting =
        new Backing() {
          @Override
          public boolean canGrow() {
            return true;
          }

          @Override
          public Optional<Memory> extent(long offset, long bytes, boolean create)
              throws IOException {
            if (map.remove("goes")) {
              time.addAndGet(10 * MINUTE.toMillis());
              LongStream.range(0, 5).forEach(key -> add(map.getOrCreate(key), 7));
            }
            return Backing.PRIVATE.extent(offset, bytes, create);
          }
        };
    try (Copy copy = Copy.begin(map)) {
      ByteBuffer[] root = {ByteBuffer.allocateDirect((int) copy.firstLength())};
      Memory target = new Memory(root, interrupting);
      Sketch exported = copy.writeTo(target, FileIdentity.NONE).open(target, Sketch.class);
      exported.verify();
      List<String> held = new ArrayList<>();
      SketchMap.cast(exported, HyperLogLog.class)
          .forEach((key, sketch) -> held.add(key + "=" + sketch.estimate()));
      assertThat(held).containsExactly("stays=1");
    }
  }

  /** The key is removed from one of the maps at each of the merge's looks at the clock in turn. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMergeGoesOnPastAKeyThatIsRemovedMeanwhile(boolean fromSource) {
    AtomicLong looksLeft = new AtomicLong();
    for (long look = 1; looksLeft.get() <= 0; look++) {
      SketchMap<ExactSet> source = mapOf(ExactSet.spec(4, MINUTE), 2);
      SketchMap<ExactSet> target = mapOf(ExactSet.spec(4, MINUTE), 2);
      source.getOrCreate("goes").add(1);
      source.getOrCreate("stays").add(2);
      looksLeft.set(look);
      target
          .withClock(
              () -> {
                if (looksLeft.decrementAndGet() == 0) {
                  (fromSource ? source : target).remove("goes");
                }
                return time.get();
              })
          .merge(source);
      assertThat(target.get("stays").contains(2)).isTrue();
      target.forEach((key, set) -> assertThat(set.size()).as("the size of %s", key).isOne());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMergeLeavesNoEmptyWindowForAKeyThatIsRemovedMeanwhile(boolean idleInTarget) {
    AtomicLong looksLeft = new AtomicLong();
    for (long look = 1; looksLeft.get() <= 0; look++) {
      SketchMap<WindowedCountMinSketch> source = mapOf(COUNTS, 4);
      SketchMap<WindowedCountMinSketch> target = mapOf(COUNTS, 4);
      if (idleInTarget) {
        target.getOrCreate("goes").add(1);
        time.addAndGet(2 * LIFE);
      }
      source.getOrCreate("goes").add(1);
      source.getOrCreate("stays").add(1);
      looksLeft.set(look);
      target
          .withClock(
              () -> {
                if (looksLeft.decrementAndGet() == 0) {
                  source.remove("goes");
                }
                return time.get();
              })
          .merge(source);
      assertThat(target.size()).isBetween(source.size(), 2L);
      target.forEach(
          (key, counts) -> assertThat(counts.total()).as("the total of %s", key).isOne());
    }
  }

  @Test
  void aMergeAddsOnceToAKeyThatIsCreatedMeanwhile() {
    AtomicLong looksLeft = new AtomicLong();
    for (long look = 1; looksLeft.get() <= 0; look++) {
      SketchMap<WindowedCountMinSketch> source = mapOf(COUNTS, 4);
      SketchMap<WindowedCountMinSketch> target = mapOf(COUNTS, 4);
      source.getOrCreate("key").add(1);
      looksLeft.set(look);
      target
          .withClock(
              () -> {
                if (looksLeft.decrementAndGet() == 0) {
                  target.getOrCreate("key").add(1, 10);
                }
                return time.get();
              })
          .merge(source);
      assertThat(target.get("key").total()).isEqualTo(looksLeft.get() <= 0 ? 11 : 1);
      assertThat(target.getOrCreate("next").total()).isZero();
    }
  }

  @Test
  void aRunawayClockIsRefusedAndTakesNoKeyAsForgotten() {
    SketchMap<WindowedCountMinSketch> map = mapOf(COUNTS, 1);
    map.getOrCreate("live").add(1);
    SketchMap<WindowedCountMinSketch> wrong =
        map.withClock(() -> System.currentTimeMillis() * 1000);
    assertThatThrownBy(() -> wrong.get("live")).hasMessageContaining("not milliseconds");
    assertThatThrownBy(() -> wrong.getOrCreate("new")).hasMessageContaining("not milliseconds");
    assertThat(map.get("live").total()).isOne();
  }

  /** A map from a day ahead, with its flag for event time taken off, has seen such a step. */
  @Tag("slow")
  @Test
  void afterTheSystemClockStepsBackOldAndNewKeysKeepOneTime() throws Exception {
    var spec =
        SketchMap.spec(WindowedCountMinSketch.spec(0.2, 0.2, Duration.ofSeconds(1), 4), 4)
            .withSeed(1);
    SketchMap<WindowedCountMinSketch> ahead = spec.onEventTime().allocateDirect();
    ahead.withClock(() -> System.currentTimeMillis() + 86_400_000).getOrCreate("old").add(1);
    byte[] bytes = ahead.toByteArray();
    System.arraycopy(spec.toByteArray(), 0, bytes, 0, HeaderBytes.STATUS_OFFSET);
    SketchMap<WindowedCountMinSketch> plain =
        SketchMap.cast(Sketch.fromBytes(bytes, Sketch.class), WindowedCountMinSketch.class);
    plain.getOrCreate("old").add(1);
    Thread.sleep(1600);
    long now = System.currentTimeMillis();
    SketchMap<WindowedCountMinSketch> map = plain.withClock(() -> now);
    assertThat(map.get("old")).isNull();
    map.getOrCreate("new").add(1);
    map.getOrCreate("old").add(1);
    assertThat(List.of(map.get("old").total(), map.get("new").total())).containsExactly(1L, 1L);
  }

  /**
   * Each racer keeps a key, and also creates passing ones, which take the space of any that is
   * idle. Only those have the large weight, so a count of the wrong size shows a stray write.
   */
  @Test
  void racersNeverCountUnderAnotherKeyWhileTimeRaces() {
    long large = 1 << 20;
    var spec = SketchMap.spec(WindowedCountMinSketch.spec(0.9, 0.5, MINUTE, 1), 40).onEventTime();
    SketchMap<WindowedCountMinSketch> map =
        spec.withSizeLimit(spec.sizeInBytes()).allocateDirect().withClock(time::get);
    Race.run(
        2,
        thread -> {
          WindowedCountMinSketch kept = map.getOrCreate(thread).withClock(this::timeAfterAPause);
          for (long step = 1; step <= Effort.of(3000, 60_000); step++) {
            kept.add(0);
            map.forEach(
                (key, counts) -> {
                  long total = counts.total();
                  assertThat(key.asLong() < 2 ? total / large : total % large).isZero();
                });
            time.addAndGet(step % 3 == 0 ? MINUTE.toMillis() : 0);
            map.getOrCreate(2 * step + thread).add(0, large);
          }
        });
  }

  /** Now and then lets the other thread get several steps ahead, in the middle of a call. */
  private long timeAfterAPause() {
    if (ThreadLocalRandom.current().nextInt(8) == 0) {
      LockSupport.parkNanos(1);
    }
    return time.get();
  }

  @Test
  void lookingAtIdleKeysForgetsNoneAndMakesNoGarbage() throws IOException {
    SketchMap<WindowedCountMinSketch> plain = SketchMap.spec(COUNTS, 4).allocateDirect();
    plain.withClock(time::get).getOrCreate("replayed").add(1);
    assertThat(plain.size()).isZero();
    assertThat(Allocations.of(() -> plain.get("replayed"))).isZero();
    assertThat(plain.health()).isEqualTo(Health.OK);
    Sketch copy = Sketch.fromBytes(plain.toByteArray(), Sketch.class);
    for (Sketch map : List.of(plain, copy)) {
      assertThat(
              SketchMap.cast(map, WindowedCountMinSketch.class)
                  .withClock(time::get)
                  .get("replayed")
                  .total())
          .isOne();
    }
  }

  @Test
  void atTheSizeLimitOnlyNewKeysAreRefusedUntilOthersAreForgotten() {
    SketchMap<WindowedCountMinSketch> map =
        SketchMap.spec(COUNTS, 4).withSizeLimit(100_000).allocateDirect().withClock(time::get);
    assertThatThrownBy(() -> LongStream.range(0, 1000).forEach(key -> map.getOrCreate(key).add(1)))
        .isInstanceOf(SketchFullException.class)
        .hasMessageContaining("size limit of 100000");
    long held = map.size();
    assertThat(map.health().advice()).contains("size limit");
    LongStream.range(0, held).forEach(key -> map.getOrCreate(key).add(1));
    time.addAndGet(LIFE);
    assertThat(map.health()).isEqualTo(Health.OK);
    LongStream.range(-held, 0).forEach(key -> assertThat(map.getOrCreate(key).total()).isZero());
    assertThat(map.sizeInBytes()).isLessThanOrEqualTo(100_000);
  }
}
