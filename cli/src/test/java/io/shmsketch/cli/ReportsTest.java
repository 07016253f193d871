package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reports claim only what is known, and whatever they quote stays text. */
class ReportsTest extends CommandFixture {
  private static final String CONTROLS = "[\\p{Cc}&&[^\t\n]]";
  private static final String PARSE_METRICS =
      """
      import json, sys
      from prometheus_client.parser import text_string_to_metric_families as parse
      for family in parse(sys.stdin.buffer.read().decode()):
          for sample in family.samples:
              print(json.dumps([sample.name, family.type, sample.labels, float(sample.value)]))
      """;

  @Test
  void anyStoredKeyStaysInItsColumnAndReadsBack() throws IOException {
    List<byte[]> keys = new ArrayList<>();
    for (String key :
        List.of(
            "", " ", "  ", "a\tb", "a\\tb", "\\z", "a\r", "\n", "\033[2J", "\u009b", "\uFEFFa",
            "鍵")) {
      keys.add(key.getBytes(UTF_8));
    }
    SplittableRandom random = new SplittableRandom(1);
    while (keys.size() < 1000) {
      byte[] key = new byte[random.nextInt(6, 65)];
      random.nextBytes(key);
      keys.add(key);
    }
    try (SkipListSet set =
        SketchFile.at(directory.resolve("f")).openOrCreate(SkipListSet.spec(1000).textKeys())) {
      keys.forEach(key -> set.put(key, keys.indexOf(key)));
    }
    Result report = run("range @f", new byte[0]);
    assertThat(report.err()).containsOnlyOnce("--escaped");
    assertThat(report.out()).doesNotContainPattern(CONTROLS).contains("\\x1b[2J\t", "\n鍵\t");
    assertThat(report.out().lines()).hasSize(1000).allMatch(line -> line.split("\t").length == 2);
    assertThat(ok("query @f --escaped", report.out().replaceAll("\t.*", "")))
        .isEqualTo(report.out());

    ok("create @copy --type sorted-set --capacity 1000");
    ok("add @copy --escaped", ok("top @f -n 1000"));
    try (SkipListSet copy = SketchFile.at(directory.resolve("copy")).open(SkipListSet.class)) {
      assertThat(keys).allMatch(key -> copy.score(key) == keys.indexOf(key));
    }
  }

  @Test
  void escapesAreReadOnlyWhenAskedFor() {
    ok("create @f --type stream-summary --capacity 10");
    ok("add @f", "C:\\temp\n");
    assertThat(ok("top @f")).isEqualTo("C:\\\\temp\t1\n");
    for (String bad : List.of("C:\\Users", "a\\", "\\x1", "\\xzz")) {
      assertThat(fails(1, "add @f --escaped", bad)).contains("line 1", "backslash");
    }
    assertThat(ok("dedup @seen", "a\t\033\\\n")).isEqualTo("a\t\033\\\n");
  }

  @Test
  void fileNamesAndMessagesStayText() throws IOException {
    String name = "a\033[2J\t\n\u007f";
    ok("create @plain --type sorted-set --capacity 1");
    Files.copy(directory.resolve("plain"), directory.resolve(name + ".sketch"));
    for (String line :
        List.of("info @", "info @" + name + ".sketch", "verify @" + name + ".sketch")) {
      assertThat(ok(line)).contains("a\\x1b[2J\\t\\n\\x7f").doesNotContainPattern(CONTROLS);
    }
    String json = ok("info @" + name + ".sketch --json");
    assertThat(json).doesNotContainPattern(CONTROLS);
    assertThat(JsonParser.parseString(json).getAsJsonObject().get("name").getAsString())
        .isEqualTo(name);
    assertThat(fails(1, "count @" + name, "")).hasLineCount(1).doesNotContainPattern(CONTROLS);
    assertThat(fails(1, "add @plain", "a\t\033[2J")).doesNotContainPattern(CONTROLS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"info @", "info @ --json"})
  void anUnreadableFileFailsInfoButHidesNoOther(String line) throws IOException {
    ok("create @good.sketch --type hll");
    Files.writeString(directory.resolve("bad.sketch"), "junk");
    Result result = run(line, new byte[0]);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).containsSubsequence("bad", "unreadable", "good", "hll");
    assertThat(result.err()).contains("1 of the 2 files");
  }

  @Test
  void checkFailsUnlessEverySketchIsHealthy() {
    assertThat(fails(1, "info @ --check", "")).contains("no file");
    ok("create @good.sketch --type hll");
    ok("create @full.sketch --type bloom --capacity 100 --fpp 0.01");
    ok("info @ --check");
    fails(1, "add @full.sketch", numbers(0, 9000));
    ok("info @");
    ok("info @good.sketch --check");
    assertThat(fails(1, "info @ --check", "")).contains("full.sketch", "capacity");
  }

  @Test
  void prometheusReadsTheGaugesAndTheNames() throws Exception {
    List<String> python = List.of(PYTHON.toString(), "-c", PARSE_METRICS);
    assumeTrue(
        Files.isExecutable(PYTHON)
            && new ProcessBuilder(python).redirectInput(new File("/dev/null")).start().waitFor()
                == 0,
        "python3-prometheus-client is not installed");
    String name = "a\"}\\\né,#";
    ok("create @" + name + ".sketch --type cuckoo --capacity 1000");
    ok("add @" + name + ".sketch", numbers(0, 600));
    ok("snapshot @" + name + ".sketch @copy.sketch");
    Files.writeString(directory.resolve("bad.sketch"), "junk");
    Process parser = new ProcessBuilder(python).redirectErrorStream(true).start();
    try (OutputStream in = parser.getOutputStream()) {
      run("info @ --prometheus", InputStream.nullInputStream(), in);
    }
    String quoted = new JsonPrimitive(name).toString();
    assertThat(parser.inputReader(UTF_8).lines().map(JsonParser::parseString).map(Object::toString))
        .hasSize(14)
        .contains(
            "[\"shmsketch_readable\",\"gauge\",{\"name\":\"bad\"},0.0]",
            "[\"shmsketch_health\",\"gauge\",{\"name\":\"copy\",\"type\":\"cuckoo\"},0.0]",
            "[\"shmsketch_items\",\"gauge\",{\"name\":" + quoted + ",\"type\":\"cuckoo\"},600.0]");
  }

  @Test
  void topLeavesOutNoise() {
    ok("create @f --type stream-summary --capacity 20");
    ok("add @f", numbers(0, 2000).repeat(3));
    Result flat = run("top @f", new byte[0]);
    assertThat(flat.out()).isEmpty();
    assertThat(flat.err()).contains("left out 10 keys", "--bounds");
    assertThat(ok("top @f --bounds").lines().map(line -> line.split("\t")))
        .hasSize(10)
        .allSatisfy(row -> assertThat(3L).isBetween(Long.valueOf(row[1]), Long.valueOf(row[2])));

    ok("add @f --weighted", "hot\t5000\n");
    Result skewed = run("top @f", new byte[0]);
    assertThat(skewed.out()).startsWith("hot\t").hasLineCount(1);
    assertThat(skewed.err()).contains("left out 9 keys", "too high");
    assertThat(ok("top @f --bounds")).startsWith("hot\t5000\t");
  }
}
