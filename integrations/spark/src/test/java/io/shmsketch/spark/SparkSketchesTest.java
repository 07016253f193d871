package io.shmsketch.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.frequency.WindowedHeavyHitters;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.WindowedQuantileSketch;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs on a cluster of two executor JVMs on loopback. */
class SparkSketchesTest {
  private static final int ROWS = 100_000;
  private static SparkSession spark;

  @BeforeAll
  static void startCluster() throws IOException {
    Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "jars"));
    spark =
        SparkSession.builder()
            .master("local-cluster[2,1,1024]")
            .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.warehouse.dir", "target/warehouse")
            .getOrCreate();
  }

  @AfterAll
  static void stopCluster() {
    spark.stop();
  }

  private static Dataset<Long> ids() {
    return spark.range(0, ROWS, 1, 10);
  }

  @Test
  void equalsASingleProcessBuildThoughTasksAreRetried() {
    MapFunction<Long, Long> failsOnce =
        id -> {
          if (id % 30_000 == 29_999 && TaskContext.get().attemptNumber() == 0) {
            throw new IllegalStateException("a planned failure");
          }
          return id % 1000;
        };
    CountMinSketch alone = CountMinSketch.spec(0.001, 0.01).longKeys().allocateDirect();
    LongStream.range(0, ROWS).forEach(id -> alone.add(id % 1000));
    CountMinSketch built =
        SparkSketches.build(
            ids().map(failsOnce, Encoders.LONG()), "value", CountMinSketch.spec(0.001, 0.01));
    assertThat(built.toByteArray()).isEqualTo(alone.toByteArray());
  }

  @Test
  void writesAFileThatAHostSwapsIn(@TempDir Path directory) throws IOException {
    SketchSpec<BloomFilter> spec = BloomFilter.spec(ROWS, 0.001).textKeys();
    BloomFilter alone = spec.allocateDirect();
    IntStream.range(1, ROWS).forEach(id -> alone.add("é" + id));
    Path file = directory.resolve("built");
    SparkSketches.write(ids().selectExpr("concat('é', nullif(id, 0)) as url"), "url", spec, file);
    try (SketchStore store = SketchStore.open(directory);
        Sketch built = SketchFile.at(file).openReadOnly(Sketch.class)) {
      store.replace("urls", built);
      assertThat(store.open("urls", BloomFilter.class).toByteArray())
          .isEqualTo(alone.toByteArray());
    }
  }

  @Test
  void buildsEveryMergeableFamilyAndRefusesUnfitColumns() {
    Dataset<?> skewed = ids().selectExpr("cast(if(id % 2 = 0, 7, id) as int) as n");
    assertThat(
            SparkSketches.build(skewed, "n", StreamSummary.spec(50))
                .top(1)
                .entries()
                .get(0)
                .keyAsLong())
        .isEqualTo(7);
    assertThat(SparkSketches.build(skewed, "n", HeavyHitters.spec(0.1)).heavyHitters().entries())
        .hasSize(1);
    assertThat(SparkSketches.build(ids(), "id", HyperLogLog.spec(14)).estimate())
        .isCloseTo(ROWS, withinPercentage(3));
    assertThat(SparkSketches.build(ids().limit(0), "id", HyperLogLog.spec(14)).estimate()).isZero();
    assertThatThrownBy(
            () -> SparkSketches.build(ids().selectExpr("id / 2 as x"), "x", HyperLogLog.spec(4)))
        .hasMessageContaining("double");
    assertThatThrownBy(() -> SparkSketches.build(ids(), "id", HyperLogLog.spec(4).textKeys()))
        .hasMessageContaining("cast it");
  }

  @Test
  void buildsQuantilesOfAnyNumericColumn() {
    QuantileSketch alone = QuantileSketch.spec(0.01).allocateDirect();
    LongStream.range(1, ROWS).forEach(id -> alone.record((id - 500) / 4.0));
    Dataset<?> values =
        ids()
            .selectExpr("(nullif(id, 0) - 500) / 4 as real", "cast(id as string) as text")
            .selectExpr("*", "cast(real as decimal(10, 2)) as exact");
    for (String column : List.of("real", "exact")) {
      assertThat(SparkSketches.build(values, column, QuantileSketch.spec(0.01)).toByteArray())
          .isEqualTo(alone.toByteArray());
    }
    assertThatThrownBy(() -> SparkSketches.build(values, "text", QuantileSketch.spec(0.01)))
        .hasMessageContaining("cast it");
  }

  @Test
  void aMapHoldsTheSketchOfEachGroup() {
    Dataset<?> visits =
        ids().selectExpr("concat('/é', nullif(id % 1000, 0)) as page", "nullif(id, 1) as visitor");
    SketchSpec<SketchMap<HyperLogLog>> spec = SketchMap.spec(HyperLogLog.spec(8), 10);
    SketchMap<HyperLogLog> built = SparkSketches.build(visits, "page", "visitor", spec);
    assertThat(built.size()).isEqualTo(999);
    assertThat(built.spec().keyType()).isEqualTo(KeyType.TEXT);
    for (int page = 1; page < 1000; page++) {
      HyperLogLog alone = HyperLogLog.spec(8).longKeys().allocateDirect();
      LongStream.iterate(page, id -> id < ROWS, id -> id + 1000)
          .filter(id -> id != 1)
          .forEach(alone::add);
      assertThat(built.getOrCreate("/é" + page).toByteArray()).isEqualTo(alone.toByteArray());
    }
    assertThat(SparkSketches.build(visits.limit(0), "page", "visitor", spec).size()).isZero();
    assertThatThrownBy(() -> SparkSketches.build(visits, "page", spec))
        .hasMessageContaining("two columns");
    assertThatThrownBy(() -> SparkSketches.build(visits, "page", "visitor", spec.longKeys()))
        .hasMessageContaining("cast it");
  }

  @Test
  void aMapThatTakesSeveralFetchesArrivesWhole(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("built");
    Dataset<?> calls = spark.range(0, 1000, 1, 2).selectExpr("id % 500 as endpoint", "id");
    SparkSketches.write(
        calls, "endpoint", "id", SketchMap.spec(QuantileSketch.spec(0.01), 8), file);
    try (Sketch built = SketchFile.at(file).openReadOnly(Sketch.class)) {
      SketchMap<QuantileSketch> map = SketchMap.cast(built, QuantileSketch.class);
      assertThat(map.sizeInBytes()).isGreaterThan(40 << 20);
      assertThat(map.size()).isEqualTo(500);
      map.forEach(
          (endpoint, values) -> {
            assertThat(values.count()).isEqualTo(2);
            assertThat(values.max()).isCloseTo(endpoint.asLong() + 500.0, withinPercentage(1));
          });
    }
  }

  @Test
  void textThatIsNotUtf8KeepsItsBytes() {
    Dataset<?> latin = spark.range(1).selectExpr("cast(x'636166E9' as string) as `a.b`");
    byte[] key = {'c', 'a', 'f', (byte) 0xE9};
    BloomFilter filter = SparkSketches.build(latin, "`a.b`", BloomFilter.spec(10, 1e-9));
    assertThat(filter.mightContain(key)).isTrue();
    assertThat(filter.mightContain("caf\uFFFD")).isFalse();
    SketchSpec<SketchMap<HyperLogLog>> byKey = SketchMap.spec(HyperLogLog.spec(4), 1);
    assertThat(SparkSketches.build(latin, "`a.b`", "`a.b`", byKey).get(key)).isNotNull();
  }

  /** A row every ten milliseconds, in no order, so that the last minute has 6,000 of them. */
  private static Dataset<?> events() {
    return ids()
        .selectExpr("id * 7919 % " + ROWS + " as n")
        .selectExpr(
            "n",
            "n % 1000 as user",
            "n % 2 as page",
            "timestamp_millis(1700000000000 + n * 10) as time");
  }

  @Test
  void windowsHoldTheRowsOfTheirLastMinuteOfEventTime(@TempDir Path directory) throws IOException {
    Duration window = Duration.ofSeconds(50); // With the slice being filled, that is a minute.
    SketchSpec<WindowedCountMinSketch> counts = WindowedCountMinSketch.spec(1e-4, 0.01, window, 5);
    WindowedCountMinSketch hits =
        SparkSketches.build(events(), "user", counts.onEventTime(), "time");
    assertThat(hits.total()).isEqualTo(6000);
    assertThat(hits.estimate(7)).isEqualTo(6);
    WindowedBloomFilter seen =
        SparkSketches.build(
            events(),
            "user",
            WindowedBloomFilter.spec(10_000, 1e-6, window, 5).onEventTime(),
            "time");
    assertThat(LongStream.range(0, 1000))
        .allMatch(seen.withClock(() -> 1_700_001_049_000L)::mightContain);
    assertThat(
            SparkSketches.build(
                    events(), "n", WindowedHyperLogLog.spec(14, window, 5).onEventTime(), "time")
                .estimate())
        .isCloseTo(6000, withinPercentage(3));
    assertThat(
            SparkSketches.build(
                    events(),
                    "page",
                    WindowedHeavyHitters.spec(0.1, window, 5).onEventTime(),
                    "time")
                .heavyHitters()
                .entries())
        .extracting(KeyCount::count)
        .containsExactly(3000L, 3000L);
    Path file = directory.resolve("built");
    SparkSketches.write(
        events(),
        "page",
        "n",
        SketchMap.spec(WindowedQuantileSketch.spec(0.01, window, 5), 2).onEventTime(),
        "time",
        file);
    try (Sketch built = SketchFile.at(file).openReadOnly(Sketch.class)) {
      assertThat(SketchMap.cast(built, WindowedQuantileSketch.class).get(1).count())
          .isEqualTo(3000);
    }

    assertThatThrownBy(() -> SparkSketches.build(events(), "user", counts, "time"))
        .hasMessageContaining("onEventTime");
    assertThatThrownBy(() -> SparkSketches.build(events(), "user", counts.onEventTime()))
        .hasMessageContaining("timestamps");
    assertThatThrownBy(() -> SparkSketches.build(events(), "user", counts.onEventTime(), "n"))
        .hasMessageContaining("bigint");
  }

  @Test
  void countersAndExactSetsGrowToHoldEveryKey() {
    CounterMap counts = SparkSketches.build(events(), "user", CounterMap.spec(10));
    assertThat(LongStream.range(0, 1000)).allMatch(user -> counts.get(user) == 100);
    assertThat(SparkSketches.build(events(), "n", ExactSet.spec(10)).size()).isEqualTo(ROWS);
    SketchSpec<ExactSet> recent = ExactSet.spec(10, Duration.ofMinutes(1)).onEventTime();
    assertThat(SparkSketches.build(events(), "n", recent, "time").size()).isEqualTo(6000);
    // A user has 100 rows, ten seconds apart, so the last deadline covers the last four.
    SketchSpec<CounterMap> lately = CounterMap.spec(10, Duration.ofMinutes(1)).onEventTime();
    assertThat(SparkSketches.build(events(), "user", lately, "time").get(7)).isEqualTo(4);
  }

  @Test
  void theExampleInTheDocsWorks(@TempDir Path scratch) throws IOException {
    assertThat(DocExample.ofKind("java spark"))
        .isNotEmpty()
        .allSatisfy(
            example ->
                example.run(
                    scratch,
                    "SparkSession spark = SparkSession.getDefaultSession().get();",
                    "io.shmsketch.spark",
                    "io.shmsketch.keyed",
                    "io.shmsketch.quantile",
                    "org.apache.spark.sql"));
  }

  @Test
  void executorsKeepNoScratchFiles() {
    SparkSketches.build(ids(), "id", BloomFilter.spec(2_345_678, 0.01)).close();
    MapFunction<Long, Boolean> holdsScratchFile =
        id ->
            Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .anyMatch(line -> line.matches(".*/shmsketch[0-9]+\\.tmp.*"));
    assertThat(
            ids()
                .filter("id % 10000 = 0")
                .map(holdsScratchFile, Encoders.BOOLEAN())
                .collectAsList())
        .containsOnly(false);
  }

  @Test
  void aSketchThatTakesSeveralFetchesArrivesWhole() {
    SketchSpec<BloomFilter> spec = BloomFilter.spec(30_000_000, 0.01).longKeys();
    BloomFilter alone = spec.allocateDirect();
    LongStream.range(0, 500).forEach(alone::add);
    BloomFilter built = SparkSketches.build(spark.range(0, 500, 1, 2), "id", spec);
    assertThat(Arrays.equals(built.toByteArray(), alone.toByteArray())).isTrue();
    assertThatThrownBy(
            () -> SparkSketches.build(ids(), "id", BloomFilter.spec(2_000_000_000, 0.01)))
        .hasMessageContaining("at most 2 GB");
  }

  /** The executors have 1 GB, and the driver takes results of 1 GB, as they do by default. */
  @Tag("large")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @ParameterizedTest
  @CsvSource({"302000000, 6", "1990000000, 3"})
  void largeFiltersBuildWithDefaultSettings(long bytes, int partitions, @TempDir Path directory)
      throws IOException {
    long capacity = bytes * 1_000_000 / BloomFilter.spec(1_000_000, 0.01).sizeInBytes();
    SketchSpec<BloomFilter> spec = BloomFilter.spec(capacity, 0.01);
    assertThat(spec.sizeInBytes()).isCloseTo(bytes, withinPercentage(1));
    Path file = directory.resolve("built");
    SparkSketches.write(spark.range(0, 3_000_000, 1, partitions), "id", spec, file);
    try (BloomFilter built = SketchFile.at(file).openReadOnly(BloomFilter.class)) {
      assertThat(LongStream.range(0, 3_000_000).allMatch(built::mightContain)).isTrue();
      assertThat(LongStream.range(-100_000, 0).noneMatch(built::mightContain)).isTrue();
    }
  }
}
