package io.shmsketch.cli;

import static java.math.BigDecimal.ZERO;
import static java.math.RoundingMode.CEILING;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

  /** Checks a summary's quantiles against the values, and returns their largest absolute error. */
  private static double checkQuantiles(JsonObject summary, List<BigDecimal> values) {
    List<BigDecimal> sorted = values.stream().sorted().toList();
    assertThat(summary.get("numbers").getAsInt()).isEqualTo(sorted.size());
    assertThat(summary.has("quantileError"))
        .isEqualTo(summary.get("distinctError").getAsDouble() > 0);
    BigDecimal claimed =
        summary.has("quantileError") ? summary.get("quantileError").getAsBigDecimal() : ZERO;
    Map<String, JsonElement> quantiles = summary.getAsJsonObject("quantiles").asMap();
    assertThat(quantiles).hasSize(8);
    double worst = 0;
    for (String q : quantiles.keySet()) {
      BigDecimal rank = new BigDecimal(q).multiply(BigDecimal.valueOf(sorted.size()));
      BigDecimal truth = sorted.get(Math.max(1, rank.setScale(0, CEILING).intValue()) - 1);
      BigDecimal error = quantiles.get(q).getAsBigDecimal().subtract(truth).abs();
      assertThat(error)
          .as("the error of quantile %s, which is %s", q, truth)
          .isLessThanOrEqualTo(q.length() == 1 ? ZERO : claimed.multiply(truth.abs()));
      worst = Math.max(worst, error.doubleValue());
    }
    return worst;
  }

  private static String lines(List<BigDecimal> values) {
    return values.stream().map(value -> value + "\n").collect(Collectors.joining());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1790000000123456789 1790000000123456850",
        "0.01 0.1 499 499.0 1e3 -0 0 -2.5 -25e-1 -3 +7 .5 5. 9999999999999999999 1e-300",
        "1234567890123456789012345 1234567890123456789012347 1234567890123456789012346 1",
        "-0.10000000000000000000002 -0.10000000000000000000001 -0.1 -0.10000000000000000000003",
        "7"
      })
  void whileKeysAreCountedExactlyTheQuantilesAreExact(String numbers) {
    String input = numbers.replace(' ', '\n');
    JsonObject summary = summarize("", input);
    assertThat(checkQuantiles(summary, input.lines().map(BigDecimal::new).toList())).isZero();
    assertThat(ok("summarize", input)).contains("VALUES").doesNotContain("estimates");
  }

  @Test
  void estimatesKeepTheirRelativeErrorOverAWideRange() {
    SplittableRandom random = new SplittableRandom(1);
    List<BigDecimal> values =
        IntStream.range(0, 100_000)
            .mapToObj(i -> Math.exp(8 * random.nextGaussian()) * (i % 3 == 0 ? -1 : 1))
            .map(BigDecimal::valueOf)
            .toList();
    JsonObject summary = summarize("", lines(values) + "-\n".repeat(100));
    assertThat(checkQuantiles(summary, values)).isPositive();
    assertThat(summary.get("quantileError").getAsDouble()).isLessThan(0.002);
  }

  @Test
  void estimatesResolveTimesThatLieCloseTogetherBesideAnOutlier() {
    SplittableRandom random = new SplittableRandom(1);
    List<BigDecimal> times =
        IntStream.range(0, 100_000)
            .mapToObj(i -> i == 0 ? 0 : 1_790_000_000_123_456_789L + random.nextInt(10_000_000))
            .map(BigDecimal::valueOf)
            .toList();
    assertThat(checkQuantiles(summarize("", lines(times)), times)).isLessThan(10_000);
    assertThat(ok("summarize", lines(times.subList(1, 70_000))))
        .contains("are estimates", "[1790000000124000000, 1790000000125000000)");
  }

  @Test
  void keysThatAreNotNumbersAreLeftOutOfTheQuantiles() {
    assertThat(run("summarize", "1\n1,200\n2\n").err()).contains("leave out 1 ", "'1,200'");
    assertThat(summarize("", "10k\n5G\n1e999\n7\n8\n9\n").has("quantiles")).isFalse();
  }

  @Test
  void eachGroupGetsWhatItsOwnRecordsWouldGive() {
    SplittableRandom random = new SplittableRandom(1);
    Map<String, StringBuilder> inputs = new HashMap<>();
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < 30_000; i++) {
      int group = (int) Math.exp(random.nextDouble(3));
      String record = "g" + group + "\t" + (group % 2 == 0 ? "" : "k") + random.nextInt(900) + "\n";
      inputs.computeIfAbsent("g" + group, name -> new StringBuilder()).append(record);
      all.append(record);
    }
    JsonObject summary = summarize(" --group-field 1 --field 2", all.toString());
    assertThat(summary.keySet()).containsExactly("records", "groups");
    assertThat(groupsOf(summary))
        .hasSameSizeAs(inputs.keySet())
        .isSortedAccordingTo(Comparator.comparing(group -> -group.get("records").getAsLong()))
        .allSatisfy(
            group -> {
              String own = inputs.get(group.remove("group").getAsString()).toString();
              assertThat(group).isEqualTo(summarize(" --field 2", own));
            });
  }

  private static List<JsonObject> groupsOf(JsonObject summary) {
    return summary.getAsJsonArray("groups").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  /** Every group comes twice, far apart, so that several threads meet the last ones at once. */
  @Test
  void groupsPastTheLimitAreLeftOutWholeAndNamed() {
    String input = (numbers(0, 12_000) + "late\n".repeat(5)).replace("\n", "\tk\n").repeat(2);
    Result result = run("summarize --group-field 1 --field 2 --json", input);
    JsonObject summary = JsonParser.parseString(result.out()).getAsJsonObject();
    assertThat(summary.get("records").getAsInt()).isEqualTo(24_010);
    assertThat(groupsOf(summary))
        .hasSize(10_000)
        .allMatch(g -> g.get("records").getAsInt() == (g.toString().contains("late") ? 10 : 2));
    JsonObject leftOut = summary.getAsJsonObject("leftOut");
    assertThat(leftOut.get("distinct").getAsInt()).isEqualTo(2001);
    assertThat(result.err())
        .contains("first 10,000 groups", "of the 24,010 records are left out", "2,001 other");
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
