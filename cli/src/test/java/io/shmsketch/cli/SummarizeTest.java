package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code summarize} reports, against exact answers. */
class SummarizeTest extends CommandFixture {
  private JsonObject summarize(String options, String input) {
    return JsonParser.parseString(ok("summarize --json" + options, input)).getAsJsonObject();
  }

  @Test
  void aSmallInputIsExact() {
    assertThat(ok("summarize --json -n 2 --field 2", "1\tb\n2\tc\n3\ta\n4\tc\n"))
        .isEqualTo(
            """
            {"records":4,"distinct":3,"distinctError":0.0,"top":[{"key":"c","count":2,"error":0},\
            {"key":"a","count":1,"error":0}]}
            """);
    assertThat(ok("summarize")).isEqualTo("records   0\ndistinct  0\n");
  }

  /** The first half has no key of the second, so some frequent keys arrive after evictions. */
  @ParameterizedTest
  @ValueSource(ints = {0, 300})
  void boundsHoldOnASkewedStreamThatDoesNotFit(int padding) {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, Long> truth = new HashMap<>();
    StringBuilder input = new StringBuilder();
    int records = padding == 0 ? 600_000 : 100_000;
    for (int i = 0; i < records; i++) {
      long rank = (long) Math.exp(random.nextDouble(25));
      String key = (i < records / 2 ? "early " : "late ") + rank + ".".repeat(padding);
      truth.merge(key, 1L, Long::sum);
      input.append(key).append('\n');
    }
    JsonObject summary = summarize(" -n 100", input.toString());
    assertThat(summary.get("records").getAsLong()).isEqualTo(records);
    assertThat(summary.get("distinctError").getAsDouble()).isPositive();
    assertThat(summary.get("distinct").getAsInt()).isCloseTo(truth.size(), withinPercentage(1));
    assertThat(summary.has("quantiles")).isFalse();
    List<JsonObject> top =
        summary.getAsJsonArray("top").asList().stream().map(JsonElement::getAsJsonObject).toList();
    assertThat(top)
        .hasSize(100)
        .anyMatch(entry -> entry.get("error").getAsLong() > 0)
        .allSatisfy(
            entry -> {
              long count = entry.get("count").getAsLong();
              assertThat(truth.get(entry.get("key").getAsString()))
                  .isBetween(count - entry.get("error").getAsLong(), count);
            });
    assertThat(top.stream().map(entry -> entry.get("key").getAsString()))
        .doesNotHaveDuplicates()
        .containsAll(
            truth.keySet().stream()
                .sorted(Comparator.<String, Long>comparing(truth::get).reversed())
                .limit(40)
                .toList());
  }

  @Test
  void noKeyIsCalledFrequentInAFlatStream() {
    assertThat(ok("summarize", numbers(0, 300_000))).contains("No key stands out", "within about");
  }

  @Test
  void quantilesAreWithinTheirErrorAndTheEndsAreExact() {
    SplittableRandom random = new SplittableRandom(1);
    double[] values = new double[100_000];
    Arrays.setAll(values, i -> Math.exp(3 * random.nextGaussian()) * (i % 5 == 0 ? -1 : 1));
    String input = Arrays.stream(values).mapToObj(v -> v + "\n").collect(Collectors.joining());
    JsonObject summary = summarize("", input + "-\n".repeat(100));
    Arrays.sort(values);
    assertThat(summary.get("numbers").getAsInt()).isEqualTo(values.length);
    assertThat(summary.getAsJsonObject("quantiles").asMap())
        .hasSize(8)
        .allSatisfy(
            (q, value) -> {
              int rank = (int) Math.round(Double.parseDouble(q) * values.length);
              assertThat(value.getAsDouble())
                  .isCloseTo(
                      values[Math.max(0, rank - 1)], withinPercentage(q.length() == 1 ? 0 : 0.2));
            });
    assertThat(ok("summarize --json", "0.01\n0.1\n499\n499\n1000\n"))
        .contains("\"0.25\":0.1,\"0.5\":499,");
    assertThat(run("summarize", "1\n1,200\n2\n".getBytes(UTF_8)).err())
        .contains("leave out 1 ", "'1,200'");
    assertThat(summarize("", "10k\n5G\n7\n").has("quantiles")).isFalse();
  }

  @Test
  void keysOfAnyLengthAndAnyBytesStayText() {
    String huge = "x".repeat(1 << 20);
    String input =
        ("\"\033\t" + "é\n" + huge + "\n").repeat(2)
            + numbers(0, 9).replace("\n", huge.substring(1) + "\n");
    assertThat(summarize("", input).get("distinct").getAsInt()).isEqualTo(11);
    assertThat(
            summarize("", "\"\033\té")
                .getAsJsonArray("top")
                .get(0)
                .getAsJsonObject()
                .get("key")
                .getAsString())
        .isEqualTo("\"\033\té");
    assertThat(ok("summarize", "\033\n" + huge)).contains("\\x1b\n", "x...\n").hasSizeLessThan(500);
    assertThat(run("summarize --json", "é".getBytes(ISO_8859_1)).out())
        .contains("{\"key\":\"\\\\xe9\",\"escaped\":true");
  }

  @Test
  void theFirstBadRecordIsNamedWhicheverThreadFindsIt() {
    String input = "a\tb\n".repeat(20_000) + "bad\na\tb\n".repeat(10_000);
    Result stopped = run("summarize --field 2", input.getBytes(UTF_8));
    assertThat(List.of(stopped.status(), stopped.out())).containsExactly(1, "");
    assertThat(stopped.err()).contains("line 20001:");
    Result skipping = run("summarize --field 2 --skip-bad", input.getBytes(UTF_8));
    assertThat(skipping.out()).contains("records   30,000\n");
    assertThat(skipping.err()).contains("skipped 10000 bad", "line 20001:");
  }
}
