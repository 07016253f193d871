package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands on exact tables, quantiles and per-key sketches. */
class KindsTest extends CommandFixture {
  @ParameterizedTest
  @ValueSource(strings = {"", " --ttl 1h", " --single-writer"})
  void exactSets(String options) {
    ok("create @f --type exact-set --capacity 30k" + options);
    ok("add @f", "a\n");
    assertThat(ok("dedup @f", "a\nb\nb\n")).isEqualTo("b\n");
    ok("remove @f", "a\nnever\n");
    assertThat(ok("query @f", "a\nb\n") + ok("filter @f", "a\nb\n") + ok("count @f"))
        .isEqualTo("a\tfalse\nb\ttrue\nb\n1\n");
    assertThat(ok("dedup @f", numbers(0, 20_000).repeat(2)).equals(numbers(0, 20_000))).isTrue();
  }

  @Test
  void anExactMapKeepsTheLatestValueOfEachKey() {
    ok("create @m --type exact-map --capacity 2");
    ok("add @m", "a\told\na\tx\ty\r\nempty\t\ngone\t1\n");
    ok("add @m --escaped", "e\t\\xff\n");
    ok("add @m --csv --field k --value-field v", "v,k\n\"1,2\",c\n");
    ok("add @m --json-field /k --value-field /v", "{\"k\":\"j\",\"v\":false}");
    ok("remove @m", "gone\n");
    assertThat(ok("query @m", "a\nempty\ngone\ne\nc\nj\n"))
        .isEqualTo("a\tx\\ty\nempty\t\\z\ngone\t\ne\t\\xff\nc\t1,2\nj\tfalse\n");
    assertThat(ok("filter @m", "gone\nempty\n") + ok("count @m")).isEqualTo("empty\n5\n");
    assertThat(fails(1, "add @m", "k\tv\nbare\n")).contains("line 2", "a tab and a value");
    assertThat(fails(1, "add @m", "k\t" + "v".repeat(65_537))).contains("line 1", "limit");
    assertThat(fails(2, "add @m --field 1", "k\tv")).contains("--value-field");
    assertThat(fails(2, "query @m --field 1 --value-field 2", "k\tv")).contains("takes a value");
  }

  @Test
  void aTableStopsAtItsSizeLimit() {
    ok("create @f --type exact-set --capacity 10 --size-limit 1M");
    assertThat(fails(1, "add @f", numbers(0, 100_000)))
        .contains("limit", "(" + ok("count @f").strip() + " lines were applied)");
    assertThat(directory.resolve("f").toFile().length()).isLessThanOrEqualTo(1_000_000);
    assertThat(fails(2, "create @g --type hll --size-limit 2M", "")).contains("no size limit");
  }

  @Test
  void aRateLimiterForgetsAKeyThatIsRemoved() {
    ok("create @f --type rate-limiter --capacity 10 --rate 1/1d");
    assertThat(ok("filter @f", "a\na\nb\n")).isEqualTo("a\nb\n");
    ok("remove @f", "a\n");
    assertThat(ok("filter @f", "a\nb\n")).isEqualTo("a\n");
  }

  @Test
  void counters() {
    ok("create @f --type counters --capacity 10");
    ok("add @f", "a\nb\na\n");
    ok("add @f --weighted", "b\t-5\nc\t9\nd\t1\n");
    ok("remove @f", "d\n");
    assertThat(ok("top @f") + ok("count @f")).isEqualTo("c\t9\na\t2\nb\t-4\n3\n");
    assertThat(ok("query @f", "a\nd\n") + ok("filter @f", "b\nd\n")).isEqualTo("a\t2\nd\t0\nb\n");
    assertThat(fails(1, "add @f --weighted", "a\t1\nc\t" + Long.MAX_VALUE))
        .contains("line 2", "1 line was applied");
    assertThat(ok("add @f --increment --coprocess", "a\t10\n")).isEqualTo("13\n");
  }

  @Test
  void aRateLimiterPassesTheLinesWithinItsLimit() {
    ok("create @f --type rate-limiter --capacity 10 --rate 1/1h --burst 2");
    assertThat(ok("filter @f --field 1", "a\t1\na\t2\nb\t3\na\t4\n"))
        .isEqualTo("a\t1\na\t2\nb\t3\n");
    assertThat(ok("query @f", "a\nb\n")).matches("a\t3\\d{6}\nb\t0\n");
    assertThat(ok("filter -v @f", "a\nb\n")).isEqualTo("a\n");
    assertThat(fails(1, "add @f", "a")).contains("takes filter");
  }

  @Test
  void scoresAreIncrementedAndRangesRemoved() {
    ok("create @f --type sorted-set --capacity 5");
    ok("add @f --increment", "a\t1.5\nb\t2\na\t2\nc\t7\nd\tinf\n");
    assertThat(fails(1, "add @f --increment", "c\t1\nd\t-inf\n")).contains("line 2");
    assertThat(ok("remove @f --from 2 --to 8") + ok("range @f")).isEqualTo("2\nc\t8\nd\tinf\n");
    assertThat(fails(2, "remove @f --to 9 -", "c")).contains("reads no input");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"quantiles", "quantiles --window 1h", "range-count --bits 8 --epsilon 0.001"})
  void quantiles(String type) {
    ok("create @f --type " + type);
    assertThat(fails(1, "quantile @f 0.5", "")).contains("no values");
    ok("add @f", numbers(1, 91));
    ok("add @f --weighted", "100\t10\n");
    assertThat(ok("quantile @f 0 .5 0.99") + ok("count @f --from 10 --to 20"))
        .isEqualTo("0\t1\n0.5\t50\n0.99\t100\n10\n");
    assertThat(fails(2, "quantile @f 99", "")).contains("0.99");
    Result bad = run("add @f --skip-bad", "1\nNaN\n1e30\n-\n2\n".getBytes(UTF_8));
    assertThat(bad.err()).contains("skipped 3 bad records", "line 2");
    assertThat(ok("count @f")).isEqualTo("102\n");
  }

  @Test
  void thePercentileTableIsHdrHistograms() {
    Histogram theirs = new Histogram(3);
    List<Integer> values =
        new SplittableRandom(1).ints(5000, 1, 8).map(i -> i * i).boxed().toList();
    values.forEach(theirs::recordValue);
    theirs.recordValue(120);
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    theirs.outputPercentileDistribution(new PrintStream(expected, true, UTF_8), 1.0);
    ok("create @f --type quantiles");
    ok("add @f", values.stream().map(v -> v + "\n").collect(Collectors.joining()) + "120");
    assertThat(ok("quantile @f --hgrm"))
        .isEqualTo(expected.toString(UTF_8).replaceAll("#\\[Buckets.*\n", ""));

    ok("create @each --type quantiles --per-key");
    ok("add @each", values.stream().map(v -> "a\t" + v + "\n").collect(Collectors.joining()));
    ok("add @each", "a\t120\nb\t7\n");
    assertThat(ok("quantile @each --hgrm --group a")).isEqualTo(ok("quantile @f --hgrm"));
    assertThat(ok("count @each --group b")).isEqualTo("1\n");
    assertThat(fails(2, "quantile @each --hgrm", "")).contains("--group");
    assertThat(fails(1, "quantile @each --hgrm --group c", "")).contains("no group 'c'");
    assertThat(fails(1, "quantile @f --hgrm --group a", "")).contains("per-key");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0", "7", "-7 -7", "0 1 1000", "-5 0 5", "1e-9 1e19", "-1e19 1e-9", "0.1 0.2 0.3"})
  void infoDrawsEveryValue(String values) {
    ok("create @f --type quantiles");
    ok("add @f", values.replace(' ', '\n'));
    List<String> bins =
        ok("info @f").lines().filter(line -> line.endsWith(")") && line.contains("%")).toList();
    assertThat(bins).hasSizeBetween(1, 15);
    assertThat(
            bins.stream()
                .mapToInt(bin -> Integer.parseInt(bin.strip().replaceFirst(" .*", "")))
                .sum())
        .isEqualTo(values.split(" ", -1).length);
    assertThat(ok("info @f --json")).contains("\"quantiles\":{\"0\":");
  }

  @Test
  void topOfAWindow() {
    ok("create @f --type heavy-hitters --threshold 0.1 --window 1h");
    ok("add @f", "a\nb\na\n");
    assertThat(ok("top @f -n 1")).isEqualTo("a\t2\n");
  }

  /** A semicolon stands for a line end, and a colon for a tab. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hll|count|x:2;y:1;",
        "hll --window 1h|count|x:2;y:1;",
        "heavy-hitters --threshold 0.1|top -n 1|x:1:2;y:3:1;",
        "quantiles|quantile 0 1|x:0:1;x:1:2;y:0:3;y:1:3;",
        "count-min --epsilon 0.01 --delta 0.01|query|x:1:2;y:1:0;z:1:0;",
        "cuckoo --capacity 10|filter|x:1;",
        "bloom --capacity 10 --fpp 1e-6|dedup|y:1;z:1;"
      })
  void aPerKeySketchGroupsBy(String type, String command, String expected) {
    ok("create @f --per-key --type " + type);
    ok("add @f", "x\t1\ny\t3\n");
    ok("add @f --csv --field n --group-field g", "n,g\n2,x\n1,x\n");
    assertThat(ok(command.replaceFirst("^\\w+", "$0 @f"), "x\t1\ny\t1\nz\t1\n"))
        .isEqualTo(expected.replace(';', '\n').replace(':', '\t'));
  }

  @Test
  void aPerKeySketchNeedsAGroupAndSaysWhatItHolds() {
    ok("create @f --per-key --type count-min --epsilon 0.1 --delta 0.1");
    assertThat(fails(1, "add @f --weighted", "g\ta\tb\t5\nh\t5\n")).contains("line 2", "a group");
    assertThat(ok("query @f", "g\ta\tb") + ok("count @f")).isEqualTo("g\ta\\tb\t5\ng\t5\n");
    assertThat(fails(2, "add @f --field 1", "a")).contains("--group-field");
    assertThat(fails(1, "top @f", "")).contains("count-min per key");
    assertThat(ok("info @f")).contains("for each:      count-min", "width");
    assertThat(
            JsonParser.parseString(ok("info @f --json"))
                .getAsJsonObject()
                .getAsJsonObject("forEach")
                .get("type")
                .getAsString())
        .isEqualTo("count-min");
  }

  @Test
  void groupsAndJavaKeysNeverDisagreeSilently() throws IOException {
    try (SketchMap<HyperLogLog> pages =
        SketchFile.at(directory.resolve("f"))
            .openOrCreate(SketchMap.spec(HyperLogLog.spec(8), 4))) {
      pages.getOrCreate("/home").add(7L);
    }
    assertThat(fails(2, "add @f --keys long", "/home\t7")).contains("--group-keys");
    ok("add @f --keys long --group-keys text", "/home\t7\n/home\t8\n");
    assertThat(ok("count @f")).isEqualTo("/home\t2\n");
  }
}
