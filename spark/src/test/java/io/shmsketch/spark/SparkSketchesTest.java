package io.shmsketch.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
    return spark.range(0, ROWS, 1, 6);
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
  void theExampleInTheDocsWorks(@TempDir Path scratch) throws IOException {
    assertThat(DocExample.ofKind("java spark"))
        .singleElement()
        .satisfies(
            example ->
                example.run(
                    scratch,
                    "SparkSession spark = SparkSession.getDefaultSession().get();",
                    "io.shmsketch.spark",
                    "org.apache.spark.sql"));
  }

  @Test
  void executorsKeepNoDirectMemory() {
    SketchSpec<BloomFilter> spec = BloomFilter.spec(2_345_678, 0.01);
    Partials partials = new Partials((Spec<?>) spec);
    MapFunction<Long, Long> growth =
        id -> {
          BufferPoolMXBean direct =
              ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                  .filter(pool -> pool.getName().equals("direct"))
                  .findAny()
                  .orElseThrow();
          long before = direct.getMemoryUsed();
          partials.merge(
              partials.of(Collections.emptyIterator()), partials.of(Collections.emptyIterator()));
          return ProcessHandle.current().pid() == id
              ? Long.MAX_VALUE
              : direct.getMemoryUsed() - before;
        };
    long driver = ProcessHandle.current().pid();
    assertThat(
            spark
                .createDataset(Collections.nCopies(4, driver), Encoders.LONG())
                .repartition(4)
                .map(growth, Encoders.LONG())
                .collectAsList())
        .hasSize(4)
        .allMatch(bytes -> bytes < spec.sizeInBytes());
  }
}
