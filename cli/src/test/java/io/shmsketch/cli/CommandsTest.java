package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends CommandFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "bloom --capacity 1k --fpp 1e-6",
        "counting-bloom --capacity 1_000 --fpp .000001",
        "cuckoo --capacity 1e3",
        "growing-bloom --capacity 1 --fpp 1e-6",
        "bloom --capacity 1000 --fpp 1e-6 --window 1h --slices 3"
      })
  void filters(String type) {
    ok("create @f --type " + type);
    ok("add @f", "a\nnaïve 鍵\n");
    ok("create @f --type " + type);
    assertThat(ok("query @f", "a\nb\n")).isEqualTo("a\ttrue\nb\tfalse\n");
    assertThat(ok("filter @f", "b\nnaïve 鍵\na \n")).isEqualTo("naïve 鍵\n");
    assertThat(ok("filter @f -v", "b\na\n")).isEqualTo("b\n");
    assertThat(ok("count @f")).isEqualTo("2\n");
    ok("snapshot @f @copy");
    ok("snapshot @f @copy");
    assertThat(ok("verify @copy")).endsWith(": ok\n");
    assertThat(ok("filter @copy", "a\nb\n")).isEqualTo("a\n");
    if (type.startsWith("c")) {
      ok("remove @f", "a\nnever added\n");
      assertThat(ok("query @f", "a")).isEqualTo("a\tfalse\n");
    } else {
      assertThat(ok("dedup @f", "a\nb\nc\nb\n")).isEqualTo("b\nc\n");
      assertThat(fails(1, "remove @f", "a")).contains("remove needs");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count-min --epsilon 0.001 --delta 0.01",
        "heavy-hitters --threshold 0.01",
        "stream-summary --capacity 10"
      })
  void counters(String type) {
    ok("create @f --type " + type);
    ok("add @f", "a\nb\na\n");
    ok("add @f --weighted", "tab\tkey\t7\nb\t1k\n");
    ok("snapshot @f @copy");
    ok("merge @sum @f @copy");
    assertThat(ok("query @sum", "a\nb\ntab\tkey\nc\n"))
        .isEqualTo("a\t4\nb\t2002\ntab\\tkey\t14\nc\t0\n");
    assertThat(ok("count @f")).isEqualTo("1010\n");
    if (!type.startsWith("count-min")) {
      assertThat(ok("top @f -n 2")).isEqualTo("b\t1001\ntab\\tkey\t7\n");
      assertThat(fails(1, "add @f", "a\n" + "x".repeat(65)))
          .contains("line 2", "64 bytes", "1 line was applied");
    }
  }

  @Test
  void rangeCounts() {
    ok("create @f --type range-count --bits 16 --epsilon 0.01");
    ok("add @f", numbers(-5, 100));
    assertThat(ok("count @f --from -2 --to 10") + ok("count @f --from 90") + ok("count @f"))
        .isEqualTo("12\n10\n105\n");
    assertThat(fails(1, "add @f", "1\n\n65536\n")).contains("line 3", "65535");
    assertThat(fails(2, "count @f --from 2 --to 1", "")).contains("above");
  }

  @Test
  void sortedSets() {
    ok("create @f --type sorted-set --capacity 5");
    ok("add @f", "a\t3\nb\t0.1\nc\t-inf\nd\t1e22\ne\t-1e-7\n");
    String all = "c\t-inf\ne\t-1e-7\nb\t0.1\na\t3\nd\t10000000000000000000000\n";
    assertThat(ok("range @f")).isEqualTo(all);
    assertThat(ok("range @f --from 0.1 --to 3") + ok("count @f --from -1 --to 4"))
        .isEqualTo("b\t0.1\n3\n");
    assertThat(fails(1, "add @f", "a\t4\nf\t1\n")).contains("line 2", "full", "1 line was applied");
    assertThat(fails(1, "add @f", "a\tNaN\n")).contains("'NaN' is not a number");
    ok("remove @f", "d\n");
    assertThat(ok("top @f -n 1") + ok("query @f", "b\nd\n")).isEqualTo("a\t4\nb\t0.1\nd\tfalse\n");
  }

  @Test
  void scoresReadBackExactly() {
    new SplittableRandom(1)
        .longs(5000)
        .mapToDouble(Double::longBitsToDouble)
        .filter(score -> !Double.isNaN(score))
        .forEach(score -> assertThat(Numbers.score(Numbers.print(score))).isEqualTo(score));
  }

  @Test
  void distinctCountsAndRedisValues() throws IOException {
    ok("create @f --type hll --redis");
    ok("add @f", numbers(0, 1000).replaceAll("(?m)^(?=.)", "key:"));
    assertThat(ok("count @f")).isEqualTo("1008\n");
    byte[] value =
        SketchFile.at(directory.resolve("f")).openReadOnly(HyperLogLog.class).toRedisValue();
    assertThat(ok("redis-export @f")).isEqualTo(new String(value, UTF_8));
    assertThat(run("redis-import @g", value).status()).isZero();
    assertThat(ok("count @g")).isEqualTo("1008\n");
    assertThat(fails(1, "redis-import @h", "junk")).contains("not a Redis HyperLogLog");
    assertThat(directory.resolve("h")).doesNotExist();
  }

  @Test
  void linesAndJavaKeysNeverDisagreeSilently() throws IOException {
    try (BloomFilter filter =
        SketchFile.at(directory.resolve("f")).openOrCreate(BloomFilter.spec(10, 1e-6))) {
      filter.add(123L);
    }
    assertThat(fails(2, "query @f", "123")).contains("--keys");
    assertThat(ok("query @f --keys long", "123\n+123\n")).isEqualTo("123\ttrue\n+123\ttrue\n");
    assertThat(fails(1, "query @f --keys long", "1.23E+2"))
        .contains("line 1", "not a decimal integer");
    ok("create @g --type stream-summary --capacity 3 --keys long");
    ok("add @g", "-9223372036854775808\n");
    assertThat(ok("top @g")).isEqualTo("-9223372036854775808\t1\n");
    assertThat(fails(2, "add @g --keys text", "a")).contains("has long keys");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--type bloom --capacity 10|needs --fpp",
        "--type bloom --capacity 10 --fpp 2|fpp must be",
        "--type bloom --capacity 1.000 --fpp 0.1|not a whole number",
        "--type bloom --capacity 1e999 --fpp 0.1|64 bits",
        "--type bloom --capacity 1T --fpp 0.001|1 TiB",
        "--type cuckoo --capacity 10 --fpp 0.1|--fpp does not apply",
        "--type cuckoo --capacity 10 --window 1s|--window does not apply",
        "--type hll --window 60|not a duration",
        "--type range-count --bits 8 --epsilon 0.1 --keys text|always longs",
        "--type blom|not one of bloom",
        "--capacity 1|--type"
      })
  void aWrongParameterIsAUsageErrorThatCreatesNothing(String options, String message)
      throws IOException {
    assertThat(fails(2, "create @f " + options, "")).contains(message);
    assertThat(Directories.names(directory)).isEmpty();
  }

  @Test
  void wrongFilesAreNamedAndUnchanged() throws IOException {
    ok("create @a --type hll");
    ok("create @b --type hll");
    ok("create @c --type hll --precision 5");
    ok("add @b", "x");
    Files.writeString(directory.resolve("text"), "precious\n");
    assertThat(fails(1, "merge @a @b @c", "")).contains("precision 5");
    assertThat(fails(1, "add @a @text @missing", "")).contains("missing: no such file");
    assertThat(fails(1, "create @a --type hll --precision 5", "")).contains("precision 14");
    assertThat(ok("count @a")).isEqualTo("0\n");
    for (String line :
        List.of(
            "dedup @text",
            "create @text --type hll",
            "snapshot @a @text",
            "delete @text",
            "merge @text @a")) {
      assertThat(fails(1, line, "x")).contains("not a sketch");
    }
    assertThat(directory.resolve("text")).hasContent("precious");
    assertThat(fails(1, "create @no/f --type hll", "")).contains("no such directory");
  }

  @Test
  void dedupNeedsNoSetUp() throws IOException {
    Result first = run("dedup @seen", "a\nb\na\n".getBytes(UTF_8));
    assertThat(first.out()).isEqualTo("a\nb\n");
    assertThat(first.err()).contains("created", "growing", "1e-9");
    assertThat(run("dedup @seen", "b\nc\n".getBytes(UTF_8))).isEqualTo(new Result(0, "c\n", ""));
    ok("delete @seen");
    assertThat(Directories.names(directory)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"bloom", "bloom --window 1h", "counting-bloom"})
  void aFullFilterStopsAddAtTheExactLine(String type) {
    ok("create @f --capacity 1000 --fpp 0.01 --type " + type);
    String message = fails(1, "add @f", numbers(0, 90_000));
    int applied =
        Integer.parseInt(message.replaceAll("(?s).*\\((\\d+) lines were applied.*", "$1"));
    assertThat(message).contains("line " + (applied + 1) + ":", "capacity");
    assertThat(applied).isGreaterThanOrEqualTo(1000);
    assertThat(ok("filter -v @f", numbers(0, applied))).isEmpty();
    assertThat(ok("query @f", applied + "\n")).endsWith("false\n");
  }

  @Test
  void overfillingIsNeverSilent() {
    ok("create @f --type bloom --capacity 1000 --fpp 1e-9");
    ok("add @f", numbers(0, 1000).repeat(5));
    Result full = run("dedup @f", numbers(1000, 9000).getBytes(UTF_8));
    int printed = (int) full.out().lines().count();
    assertThat(full.status()).isEqualTo(1);
    assertThat(full.out()).isEqualTo(numbers(1000, 1000 + printed));
    assertThat(full.err()).contains("capacity", "(" + printed + " lines were applied)");
    assertThat(printed).isLessThan(700);
    assertThat(fails(1, "add @f", "x")).contains("capacity");

    ok("create @c --type cuckoo --capacity 100");
    String message = fails(1, "add @c", numbers(0, 1000));
    assertThat(message).contains("full", "(" + ok("count @c").strip() + " lines were applied)");
  }

  @Test
  void infoDescribesFilesAndDirectories() throws IOException {
    assertThat(ok("create @f --type bloom --capacity 10M --fpp 0.01 --dry-run"))
        .contains("MiB", "0.01");
    assertThat(Directories.names(directory)).isEmpty();
    ok("create @a\"%s<é.sketch --type cuckoo --capacity 1000");
    ok("add @a\"%s<é.sketch", numbers(0, 600));
    assertThat(ok("info @")).contains("a\"%s<é", "cuckoo", "[#####.....]");
    assertThat(ok("info @a\"%s<é.sketch")).contains("capacity:      1000", "health:        ok");
    JsonObject json =
        JsonParser.parseString(ok("info @ --json")).getAsJsonArray().get(0).getAsJsonObject();
    assertThat(json.get("name").getAsString()).isEqualTo("a\"%s<é");
    assertThat(json.get("count").getAsLong()).isEqualTo(600);
    assertThat(json.getAsJsonObject("parameters").get("capacity").getAsLong()).isEqualTo(1000);
  }

  @Test
  void removeOwnsUpToKeysThatAreStuck() {
    ok("create @f --type counting-bloom --capacity 100 --fpp 1e-6");
    ok("add @f", "stuck\n".repeat(20) + "once\n");
    assertThat(fails(1, "remove @f", "stuck\nabsent\nonce\n")).contains("1 of the keys stayed");
    assertThat(ok("filter @f", "stuck\nonce\n")).isEqualTo("stuck\n");
  }

  @Test
  void aNewTargetTakesTheSpecIntoWhichAllItsSourcesMerge() {
    List<String> options = List.of("--window 1d", "--precision 14", "--precision 12");
    for (int i = 0; i < options.size(); i++) {
      ok("create @" + i + " --type hll " + options.get(i));
      ok("add @" + i, i + "\n");
    }
    ok("merge @all @0 @1 @2");
    assertThat(ok("count @all")).isEqualTo("3\n");
    assertThat(fails(1, "merge @0 @1", "")).contains("cannot merge", "windowed-hll");
    ok("merge @window @0");
    assertThat(ok("info @window --json")).contains("windowed-hll", "\"count\":1");
  }

  @Test
  void oneFileIsNeverMergedTwice() throws IOException {
    for (String name : List.of("a", "sum")) {
      ok("create @" + name + " --type count-min --epsilon 0.1 --delta 0.1");
      ok("add @" + name, "x\n");
    }
    Files.createLink(directory.resolve("hard"), directory.resolve("a"));
    Files.createSymbolicLink(directory.resolve("soft"), directory.resolve("a"));
    for (String again : List.of("@a", "@./a", "@hard", "@soft")) {
      assertThat(fails(2, "merge @sum @a " + again, "")).contains("the same file");
      assertThat(fails(2, "merge @new @a " + again, "")).contains("the same file");
      assertThat(fails(2, "merge @a @sum " + again, "")).contains("both the target and a source");
    }
    assertThat(ok("count @sum") + ok("count @a")).isEqualTo("1\n1\n");
    assertThat(directory.resolve("new")).doesNotExist();
  }

  @Test
  void aWholeScoreIsNeverRounded() {
    ok("create @f --type sorted-set --capacity 5");
    String exact = "a\t9007199254740992\nb\t1152921504606846976\n";
    ok("add @f", exact);
    assertThat(ok("range @f")).isEqualTo(exact);
    assertThat(ok("query @f", "a\nb\n")).isEqualTo(exact);
    for (String score :
        List.of("9007199254740993", "-9007199254740993.0", "9.007199254740993e15", "1e23")) {
      assertThat(fails(1, "add @f", "a\t" + score)).contains("line 1", score, "exactly");
    }
    assertThat(ok("range @f")).isEqualTo(exact);
    assertThat(ok("range @f --from 9007199254740993 --to 1152921504606846977"))
        .isEqualTo("b\t1152921504606846976\n");
  }

  @Test
  void theRehearsalUsesOnlyCommandsThatWork() {
    assertThatCode(() -> Rehearsal.main(new String[0])).doesNotThrowAnyException();
  }

  @Test
  void helpVersionAndCompletion() {
    assertThat(ok("--help")).contains("dedup", "redis-import");
    assertThat(ok("create --help")).contains("--capacity", "growing-bloom");
    assertThat(ok("--version")).startsWith("shmsketch ");
    assertThat(ok("completion")).contains("complete -F", "--weighted");
    assertThat(fails(2, "frobnicate", "")).contains("--help");
  }
}
