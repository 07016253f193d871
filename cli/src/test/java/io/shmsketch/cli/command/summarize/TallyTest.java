package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.cli.text.Bytes;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group that comes after the budget has run out has only the smallest tables. */
class TallyTest {
  private final Budget budget = new Budget(0);
  private final Tally tally = new Tally(budget, 2, KeyCounts.MIN_CAPACITY);
  private final SplittableRandom random = new SplittableRandom(1);

  private void add(String key) {
    add(tally.table(random.nextInt(2)), budget, key);
  }

  private static void add(KeyCounts table, Budget budget, String key) {
    byte[] bytes = key.getBytes(UTF_8);
    long hash = Bytes.hash(budget.seed(), bytes, 0, bytes.length);
    table.add(hash, bytes, 0, bytes.length);
  }

  @Test
  void boundsHoldAlsoForKeysThatAreLargerThanATable() {
    Map<String, Long> truth = new HashMap<>();
    for (int i = 0; i < 20_000; i++) {
      String key = i % 100 == 0 ? "x".repeat(10_000) : "k" + (long) Math.exp(random.nextDouble(9));
      truth.merge(key, 1L, Long::sum);
      add(key);
    }
    Summary summary = tally.summary(100);
    assertThat(summary.records()).isEqualTo(20_000);
    assertThat(summary.distinct()).isCloseTo(truth.size(), withinPercentage(5));
    assertThat(summary.top())
        .isNotEmpty()
        .allSatisfy(
            entry ->
                assertThat(truth.remove(new String(entry.key(), UTF_8)))
                    .isBetween(entry.count() - entry.error(), entry.count()));
    assertThat(truth.values()).allMatch(count -> count <= 2 * summary.noise());
  }

  /** The first thread takes all of the budget, and the second is the first to evict. */
  @Test
  void aSmallTableThatEvictsFirstLeavesTheNumbersOfALargeOneFine() {
    Budget some = new Budget(1000);
    Tally uneven = new Tally(some, 2, KeyCounts.MIN_CAPACITY);
    for (int i = 0; i < 3000; i++) {
      add(uneven.table(i >= 1000 && i < 1100 ? 1 : 0), some, Integer.toString(1000 + i));
    }
    assertThat(uneven.summary(1).numeric().resolution()).isGreaterThanOrEqualTo(512);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-6, 5, 700})
  void quantilesAreWithinTheErrorThatIsStated(double width) {
    double[] values =
        DoubleStream.generate(() -> Math.exp(random.nextDouble(-width, width)))
            .limit(20_000)
            .toArray();
    DoubleStream.of(values).forEach(value -> add(Double.toString(value)));
    Summary.Numeric numeric = tally.summary(1).numeric();
    double[] sorted = DoubleStream.of(values).sorted().toArray();
    for (int thousandths = 1; thousandths <= 1000; thousandths++) {
      assertThat(numeric.quantile(thousandths))
          .isCloseTo(
              BigDecimal.valueOf(sorted[20 * thousandths - 1]),
              withinPercentage(100 / (double) numeric.resolution()));
    }
  }
}
