package io.shmsketch.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.SketchFormatException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Exchanges sketches with Spark's own {@code hll_} and {@code theta_} functions. The sketch built
 * here has the keys from 0 to n, and Spark's has those from n / 2 to 3n / 2.
 */
class SparkFunctionsTest {
  private static SparkSession spark;

  /** A type of column, and the key that stands for its value here. */
  enum Column {
    BIGINT("id"),
    INT("CAST(id AS INT)"),
    STRING("concat('é', id)"),
    BINARY("encode(concat('é', id), 'UTF-8')"),
    DOUBLE("CAST(id AS DOUBLE)");

    final String sql;

    Column(String sql) {
      this.sql = sql;
    }

    <T extends KeySink> T fill(T sketch, long keys) {
      KeyBatch batch = new KeyBatch();
      for (long id = 0; id < keys; id++) {
        switch (this) {
          case BIGINT, INT -> batch.add(id);
          case STRING -> batch.add("é" + id).add("");
          case BINARY -> batch.add(("é" + id).getBytes(UTF_8));
          case DOUBLE -> batch.add(Double.doubleToLongBits((double) id));
        }
      }
      sketch.addAll(batch);
      return sketch;
    }
  }

  @BeforeAll
  static void start() {
    spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.warehouse.dir", "target/warehouse")
            .getOrCreate();
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  /** Selects from one row, which has the parameter {@code :ours} and the column {@code theirs}. */
  private static Row select(String what, String aggregate, Column column, int keys, byte[] ours) {
    String theirs =
        "SELECT %s(%s) AS theirs FROM range(%d, %d, 1, 3)"
            .formatted(aggregate, column.sql, keys / 2, keys * 3 / 2);
    return spark
        .sql("SELECT " + what + " FROM (" + theirs + ")", Map.<String, Object>of("ours", ours))
        .head();
  }

  @ParameterizedTest
  @CsvSource({"BIGINT, 0", "BIGINT, 50000", "INT, 20", "STRING, 50000", "BINARY, 400"})
  void aUnionOfHyperLogLogsCountsTheOverlapOnce(Column column, int keys)
      throws SketchFormatException {
    HyperLogLog ours = column.fill(HyperLogLog.dataSketchesSpec(12).allocateDirect(), keys);
    HyperLogLog whole =
        column.fill(HyperLogLog.dataSketchesSpec(12).allocateDirect(), keys * 3L / 2);
    Row row =
        select(
            "theirs, hll_union(:ours, theirs), hll_sketch_estimate(hll_union(theirs, :ours))",
            "hll_sketch_agg",
            column,
            keys,
            ours.toDataSketchesBytes());
    assertThat((double) row.getLong(2)).isCloseTo(keys * 1.5, within(1 + keys * 0.06));

    HyperLogLog unitedThere = HyperLogLog.dataSketchesSpec(12).allocateDirect();
    unitedThere.mergeDataSketchesBytes(row.getAs(1));
    ours.mergeDataSketchesBytes(row.getAs(0));
    assertThat(whole.toByteArray())
        .isEqualTo(unitedThere.toByteArray())
        .isEqualTo(ours.toByteArray());
  }

  @ParameterizedTest
  @CsvSource({
    "BIGINT, 0",
    "BIGINT, 50000",
    "INT, 2",
    "STRING, 2000",
    "STRING, 50000",
    "BINARY, 400",
    "DOUBLE, 400"
  })
  void soDoesAUnionOfThetaSketches(Column column, int keys) throws SketchFormatException {
    ThetaSketch ours = column.fill(ThetaSketch.spec(4096).allocateDirect(), keys);
    double error = ours.isExact() ? 0 : keys * 0.06;
    Row row =
        select(
            "theirs, theta_sketch_estimate(theta_union(:ours, theirs)),"
                + " theta_sketch_estimate(theta_intersection(:ours, theirs)),"
                + " theta_sketch_estimate(theta_difference(:ours, theirs))",
            "theta_sketch_agg",
            column,
            keys,
            ours.toDataSketchesBytes());
    assertThat((double) row.getLong(1)).isCloseTo(keys * 1.5, within(error));
    assertThat((double) row.getLong(2)).isCloseTo(keys * 0.5, within(error));
    assertThat((double) row.getLong(3)).isCloseTo(keys * 0.5, within(error));

    ThetaSketch theirs = ThetaSketch.spec(8192).allocateDirect();
    theirs.mergeDataSketchesBytes(row.getAs(0));
    assertThat(ours.overlap(theirs).both().value()).isEqualTo(row.getLong(2));
    assertThat((double) ours.union(theirs).estimate()).isCloseTo(keys * 1.5, within(error));
  }
}
