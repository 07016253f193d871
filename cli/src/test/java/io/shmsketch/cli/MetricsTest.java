package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.SketchType;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command prints for Prometheus. */
class MetricsTest extends CommandFixture {
  @Test
  void namesThatAreNotUtf8HaveASeriesEach() throws IOException {
    ok("create @model --type hll");
    for (String name : List.of("a%FE", "a%FF", "a%5Cxff", "a+b")) {
      Path file = Path.of(URI.create(directory.toUri() + name + ".sketch"));
      Files.copy(directory.resolve("model"), file);
    }
    assertThat(run("info @ --prometheus", new byte[0]).out().lines())
        .filteredOn(line -> line.startsWith("shmsketch_readable"))
        .containsExactlyInAnyOrder(
            "shmsketch_readable{name=\"a\\\\xfe\",name_escaped=\"true\"} 0",
            "shmsketch_readable{name=\"a\\\\xff\",name_escaped=\"true\"} 0",
            "shmsketch_readable{name=\"a\\\\xff\"} 1",
            "shmsketch_readable{name=\"a+b\"} 1");
  }

  /** Returns the series of a report whose names start in some way. */
  private List<String> series(String line, String start) {
    return ok(line).lines().filter(sample -> sample.startsWith(start)).toList();
  }

  private void fill(String name, String options, String input) {
    ok("create @" + name + ".sketch --type " + options);
    ok("add @" + name + ".sketch", input);
  }

  @Test
  void eachKindShowsWhatItHolds() {
    fill("latency", "quantiles", "1\n2\n2\n8\n");
    fill("recent", "windowed-quantiles --window 1h --per-key", "/a\t3\n/a\t5\n");
    fill("idle", "windowed-quantiles --window 1h", "");
    fill("visitors", "hll --per-key", "/a\tada\n/a\tbob\n");
    fill("ids", "counters --capacity 10 --keys long", "-07\n");
    fill("hits_total", "counters --capacity 10", "007\n007\nsay \"\\é\"\n");
    fill("hot", "stream-summary --capacity 9 --per-key", "g\tx\ng\tx\ng\ty\n");
    assertThat(ok("metrics @ --buckets 2,0.5 --top 1").lines())
        .contains(
            "# TYPE latency histogram",
            "latency_bucket{le=\"0.5\"} 0",
            "latency_bucket{le=\"2\"} 3",
            "latency_bucket{le=\"+Inf\"} 4",
            "latency_sum 13",
            "latency_count 4",
            "recent{key=\"/a\",quantile=\"0.99\"} 5",
            "recent_values{key=\"/a\"} 2",
            "idle{quantile=\"0.5\"} NaN",
            "visitors{key=\"/a\"} 2",
            "ids{key=\"-7\"} 1",
            "# TYPE hits_total counter",
            "hits_total{key=\"007\"} 2",
            "hits_total{key=\"say \\\"\\\\é\\\"\"} 1",
            "shmsketch_readable{name=\"hot\"} 1")
        .filteredOn(line -> line.startsWith("hot"))
        .containsExactly("hot{key=\"g\",item=\"x\"} 2");
  }

  @Test
  void aLimitOfSeriesBelowTheTopKeysKeepsTheHighest() {
    fill("h", "heavy-hitters --threshold 0.01", "a\na\na\nb\nb\nc\n");
    assertThat(run("metrics @ --max-series 2", new byte[0]).out().lines())
        .filteredOn(line -> line.startsWith("h{"))
        .containsExactly("h{key=\"a\"} 3", "h{key=\"b\"} 2");
  }

  @Test
  void theBusiestKeysAreKeptAndTheRestAreCounted() {
    fill("c", "counters --capacity 100", numbers(0, 50) + "7\n7\n9\n");
    fill("m", "hll --per-key", "a\t1\nb\t1\nb\t2\nc\t1\nc\t2\nc\t3\n");
    Result result = run("metrics @ --max-series 2", new byte[0]);
    assertThat(result.out().lines().filter(line -> line.matches("(c|m|shmsketch_left).*")))
        .containsExactly(
            "c{key=\"7\"} 3",
            "c{key=\"9\"} 2",
            "m{key=\"b\"} 2",
            "m{key=\"c\"} 3",
            "shmsketch_left_out_keys{name=\"c\"} 48",
            "shmsketch_left_out_keys{name=\"m\"} 1");
    assertThat(result.err()).contains("c.sketch: left out the 48", "--max-series");
    assertThat(fails(2, "metrics @ --max-series 0", "")).startsWith("shmsketch: --max-series: ");
    assertThat(fails(2, "metrics @ --buckets 1,,2", "")).startsWith("shmsketch: --buckets: ");
  }

  @Test
  void anInfiniteEdgeIsTheBucketThatEveryHistogramHas() {
    fill("f", "quantiles", "1\n8\n");
    assertThat(series("metrics @f.sketch --buckets 2,+Inf", "f_bucket"))
        .containsExactly("f_bucket{le=\"2\"} 1", "f_bucket{le=\"+Inf\"} 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "7", "-7 -7", "0 1 1000", "-5 0 5", "-1e19 -1e-9 1e-9 1e19"})
  void theBucketsEncloseAnyValuesWithinTheLimit(String values) {
    fill("f", "quantiles --error 0.05", values.replace(' ', '\n'));
    for (int limit : new int[] {35, 10_000}) {
      List<String> buckets = series("metrics @f.sketch --max-series " + limit, "f_bucket");
      assertThat(buckets.size() + 2).isLessThanOrEqualTo(limit);
      assertThat(buckets.get(0)).matches(".*le=\"0\"} 1|.* 0");
      assertThat(buckets.get(buckets.size() - 2)).endsWith(" " + values.split(" ", -1).length);
    }
  }

  @Test
  void bucketsThatRemainAsValuesSpreadKeepTheirEdges() {
    fill("f", "quantiles", "100\n400\n");
    List<String> before = series("metrics @f.sketch", "f_bucket");
    ok("add @f.sketch", "1e9\n");
    assertThat(series("metrics @f.sketch", "f_bucket"))
        .filteredOn(line -> line.matches(".*le=\"[123]\\d\\d\".*"))
        .hasSizeGreaterThan(10)
        .isSubsetOf(before);
  }

  @Test
  void anUnreadableFileFailsTheCommandButHidesNoOther() throws IOException {
    fill("good", "hll", "x\n");
    Files.writeString(directory.resolve("bad.sketch"), "junk");
    Result result = run("metrics @", new byte[0]);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out().lines()).contains("good 1", "shmsketch_readable{name=\"bad\"} 0");
    assertThat(result.err()).contains("bad.sketch");
  }

  /** Makes sketches whose names and keys would clash if they were simply spelled out. */
  private void fillWithClashes() throws IOException {
    for (String name : List.of("x-y", "x.y", "x_y", "9", "up", "shmsketch_health", "t_count")) {
      fill(name, "hll", "x\n");
    }
    fill("t", "quantiles", "1\n");
    try (SketchStore store = SketchStore.open(directory)) {
      CounterMap keys = store.openOrCreate("keys", CounterMap.spec(10).textKeys());
      keys.addAndGet(new byte[] {(byte) 0xFE}, 1);
      keys.addAndGet(new byte[] {(byte) 0xFF}, 2);
      for (String key : List.of("\\xff", "", "line\nbreak\r\0", "\"},x=\"", "日本")) {
        keys.addAndGet(key, 3);
      }
    }
  }

  @Test
  void everyFileAndKeyHasASeriesOfItsOwn() throws IOException {
    fillWithClashes();
    assertThat(series("metrics @", "# TYPE").stream().map(line -> line.split(" ", -1)[2]))
        .doesNotHaveDuplicates()
        .contains("x_y", "_9", "t")
        .doesNotContain("up", "t_count")
        .filteredOn(name -> name.startsWith("x_y"))
        .hasSize(3);
    assertThat(ok("metrics @keys.sketch").split("\nkeys\\{", -1)).hasSize(1 + 7);
  }

  @Test
  void promtoolFindsNothingWrongWithAnyType() throws Exception {
    assumeTrue(Prometheus.isInstalled(), "prometheus is not installed");
    try (SketchStore store = SketchStore.open(directory)) {
      for (SketchType<?> type : SketchType.all()) {
        store.openOrCreate(type.name() + "-1", TypeDescriptor.exampleOf(type, 100));
      }
    }
    fillWithClashes();
    fill("by_page", "quantiles --per-key", "/a\t-1\n/a\t0\n/b\t0.25\n");
    fill("recent", "windowed-quantiles --window 1h --per-key", "/a\t3\n");
    assertThat(Prometheus.check(ok("metrics @"))).isEmpty();
  }

  @Test
  @Tag("slow")
  void aRealPrometheusAgreesOnTheQuantiles() throws Exception {
    assumeTrue(Prometheus.isInstalled(), "prometheus is not installed");
    Random random = new Random(1);
    String seconds =
        IntStream.range(0, 60_000)
            .mapToObj(i -> i % 3 + "\t" + Math.exp(random.nextGaussian() - 2 * (i % 3)) + "\n")
            .collect(Collectors.joining());
    fill("each", "quantiles --per-key", seconds);
    fill("all", "quantiles", seconds.replaceAll(".\t", ""));
    fillWithClashes();
    Path data = Files.createDirectory(directory.resolve("prometheus"));
    try (Prometheus prometheus = new Prometheus(data, ok("metrics @").getBytes(UTF_8))) {
      for (String q : List.of("0.01", "0.5", "0.9", "0.99", "0.999")) {
        Map<String, String> ours =
            Map.of(
                "all_bucket", "@all.sketch",
                "sum by (le) (each_bucket)", "@all.sketch",
                "each_bucket{key='1'}", "@each.sketch --group 1");
        for (Map.Entry<String, String> pair : ours.entrySet()) {
          String answer = ok("quantile " + pair.getValue() + " " + q).strip().split("\t", -1)[1];
          assertThat(prometheus.query("histogram_quantile(" + q + ", " + pair.getKey() + ")"))
              .as("%s of %s", q, pair.getKey())
              .isCloseTo(Double.parseDouble(answer), withinPercentage(2));
        }
      }
      assertThat(prometheus.query("count(keys)")).isEqualTo(7);
      assertThat(prometheus.query("keys{key='日本'}")).isEqualTo(3);
    }
  }
}
