package io.shmsketch.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The examples of quantiles, maps and trending keys across several JVMs. */
class DashboardTest {
  private record Answer(long sketch, long exact) {}

  private static String run(Class<?> example) throws IOException {
    try (ChildJvm child = ChildJvm.start(example)) {
      return child.finish();
    }
  }

  @Test
  void theDashboardIsRightThoughAWorkerIsKilled() throws IOException {
    Map<String, Answer> answers = new LinkedHashMap<>();
    Pattern.compile("(?m)^(.+?) +(\\d+) +(\\d+)$")
        .matcher(run(Dashboard.class))
        .results()
        .forEach(
            row ->
                answers.put(
                    row.group(1),
                    new Answer(Long.parseLong(row.group(2)), Long.parseLong(row.group(3)))));
    // The request that the kill cut short may have been recorded.
    Answer requests = answers.get("requests");
    assertThat(requests.exact).isGreaterThanOrEqualTo(250_000);
    assertThat(requests.sketch - requests.exact).isBetween(0L, 1L);
    for (String quantile : List.of("p50 in ns", "p99.9 in ns")) {
      Answer answer = answers.get(quantile);
      assertThat(answer.sketch).isCloseTo(answer.exact, withinPercentage(1));
    }
    for (int page = 1; page <= 20; page++) {
      Answer visitors = answers.get("visitors of /page/" + page);
      assertThat(visitors.sketch).isCloseTo(visitors.exact, withinPercentage(4 * 1.625));
    }
    assertThat(answers.keySet().stream().skip(23))
        .containsExactly("views of product-1", "views of product-2", "views of product-3")
        .allSatisfy(
            product ->
                assertThat(answers.get(product).sketch - answers.get(product).exact)
                    .isBetween(0L, requests.exact / 500));
  }

  /** Two workers record 1 to 1,000, and the third ten times that. */
  @Test
  void theGaugesDescribeAllWorkers() throws IOException {
    List<Double> gauges =
        Pattern.compile("quantile='0\\.(?:5|99)'\\]; value=([0-9.]+)")
            .matcher(run(LatencyMetrics.class))
            .results()
            .map(found -> Double.parseDouble(found.group(1)))
            .sorted()
            .toList();
    List<Double> exact = List.of(0.715, 9.7, 20 * 0.715, 20 * 9.7);
    assertThat(gauges)
        .zipSatisfy(
            exact, (gauge, truth) -> assertThat(gauge).isCloseTo(truth, withinPercentage(1)));
  }
}
