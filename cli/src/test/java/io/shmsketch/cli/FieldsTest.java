package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonPrimitive;
import io.shmsketch.CompositeKey;
import io.shmsketch.cli.input.RecordReader;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that are fields of delimited lines, of CSV and of JSON Lines. */
class FieldsTest extends CommandFixture {
  private static final String ALPHABET = "ab,\"\n\\|é \t";

  @BeforeEach
  void create() {
    ok("create @seen --type bloom --capacity 20k --fpp 1e-12");
  }

  @Test
  void aRecordPassesThroughWhole() {
    assertThat(ok("dedup @seen --field 2", "1\ta\tx\r\n2\ta\n\n3\t\ty\n4\t\n5\tb"))
        .isEqualTo("1\ta\tx\r\n3\t\ty\n5\tb\n");
    assertThat(ok("filter @seen --field 3 --delimiter ;", "1;2;b\n1;2;c\n")).isEqualTo("1;2;b\n");
    assertThat(ok("query @seen --json-field /k", "{\"k\":\"b\"}")).isEqualTo("b\ttrue\n");
  }

  @Test
  void severalFieldsMakeTheKeyThatJavaMakes() throws IOException {
    assertThat(ok("dedup @seen --field 1,2", "ab\tc\na\tbc\na|\t7\na\t|7\nab\tc\tmore\n"))
        .hasLineCount(4);
    assertThat(ok("dedup @seen --json-field /a --json-field /n", "{\"n\":7,\"a\":\"a|\"}"))
        .isEmpty();
    assertThat(ok("dedup @seen --csv", "x,y\n\"ab\",c\nab,d\n")).isEqualTo("x,y\nab,d\n");
    try (DedupFilter seen = SketchFile.at(directory.resolve("seen")).open(DedupFilter.class)) {
      assertThat(seen.mightContain(new CompositeKey().add("a|").add(7).bytes())).isTrue();
    }
  }

  @Test
  void aWeightAScoreAndAValueCanBeFields() {
    String csv = "n,key\n2,a\n\"3\",a\n";
    ok("create @c --type count-min --epsilon 0.01 --delta 0.01");
    ok("create @s --type sorted-set --capacity 5");
    ok("create @q --type quantiles");
    ok("add @c --csv --field key --weight-field n", csv);
    ok("add @s --json-field /k --score-field /n/1", "{\"k\":\"a\",\"n\":[0,2.5e1]}");
    ok("add @q --csv --value-field n", csv);
    assertThat(ok("query @c", "a") + ok("top @s") + ok("quantile @q 1"))
        .isEqualTo("a\t5\na\t25\n1\t3\n");
    assertThat(fails(2, "add @s --field 1", "a\t1")).contains("--score-field");
    assertThat(fails(2, "add @c --field 1 --weighted", "a\t1")).contains("--weight-field");
    assertThat(fails(2, "add @q --field 1,2", "1\t1")).contains("exactly one field");
  }

  /** The same values are written plainly and with needless quotes or escapes, over many blocks. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void equalValuesAreEqualKeysHoweverTheyAreWritten(boolean csv) {
    SplittableRandom random = new SplittableRandom(1);
    StringBuilder input = new StringBuilder(csv ? "id,key,last\n" : "");
    StringBuilder expected = new StringBuilder(input);
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < 20_000; i++) {
      StringBuilder letters = new StringBuilder();
      random
          .ints(random.nextInt(5), 0, ALPHABET.length())
          .forEach(c -> letters.append(ALPHABET.charAt(c)));
      String key = letters.toString();
      String json = new JsonPrimitive(key).toString();
      boolean plain = random.nextBoolean() && !key.matches("(?s)\".*|.*[,\n].*");
      String record =
          csv
              ? i + "," + (plain ? key : '"' + key.replace("\"", "\"\"") + '"') + ",z"
              : "{\"x\":{\"key\":["
                  + i
                  + "]}, \"key\":"
                  + (plain ? json : json.replace("a", "\\u0061"))
                  + "}";
      record += random.nextBoolean() ? "\n" : "\r\n";
      input.append(record);
      expected.append(seen.add(key) ? record : "");
    }
    String options = csv ? "--csv --field key" : "--json-field /key";
    assertThat(ok("dedup @seen " + options, input.toString()).contentEquals(expected)).isTrue();
    assertThat(ok("summarize --json " + options, input.toString()))
        .contains("\"records\":20000,\"distinct\":" + seen.size() + ",");
  }

  @Test
  void equalJsonNumbersAreEqualKeys() {
    assertThat(
            ok(
                "dedup @seen --json-field /0",
                "[100]\n[1e2]\n[100.0]\n[\"100\"]\n[-0]\n[0.0]\n[1.50]\n[1.5]"))
        .isEqualTo("[100]\n[-0]\n[1.50]\n");
    assertThat(ok("dedup @seen --json-field /a~1b", "{\"a/b\":true}\n{\"a/b\":1e999999999}"))
        .hasLineCount(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name\n1,Ann\n2,\"B\nb\"\n",
        "\uFEFF\"id\",\"name\"\r\n\"1\",\"Ann\"\r\n\"2\",\"B\nb\"\r\n\"\",\"\"\r\n",
        "\n,\n id ,NAME ,,\n1,Ann,,\n,,,\n2,\"B\nb\",,,,",
        "name,id\nAnn,1\n\"B\nb\",2\n"
      })
  void aCsvAsASpreadsheetSavesItGivesTheSameKeys(String csv) {
    assertThat(ok("query @seen --csv --field name", csv)).isEqualTo("Ann\tfalse\nB\\nb\tfalse\n");
  }

  @Test
  void theHeaderIsPrintedOnce() throws IOException {
    Files.writeString(directory.resolve("a"), "k,v\r\n1,a\r\n");
    Files.writeString(directory.resolve("b"), "\"k\",v\n1,b\n2,b\n");
    Files.writeString(directory.resolve("c"), "v,k\nc,3\n");
    assertThat(ok("dedup @seen --csv --field k @a @b")).isEqualTo("k,v\r\n1,a\r\n2,b\n");
    assertThat(ok("dedup @seen --csv --field 1", "k,v")).isEqualTo("k,v\n");
    assertThat(fails(1, "dedup @seen --csv --field k @a @c", "")).contains("header differs");
    assertThat(ok("query @seen --csv --field k @a @c")).isEqualTo("1\ttrue\n3\tfalse\n");
  }

  @Test
  void strayBytesSurviveTheCsvParser() {
    byte[] csv = "k\n\"caf\u00e9\"\ncaf\u00e9\n\"a\rb\"\na\rb\n".getBytes(ISO_8859_1);
    assertThat(run("query @seen --csv --field k", csv).out())
        .isEqualTo("caf\\xe9\tfalse\n".repeat(2) + "a\\rb\tfalse\n".repeat(2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "--field 2|a b|no field 2, because it has no '\\t'",
        "--csv --field k|x|no field 2",
        "--csv --field k|1,Smith, J|3 fields, but the header has 2",
        "--csv --field k|1,\"a\"b|after its closing quote",
        "--json-field /k|{\"j\":1}|no /k",
        "--json-field /k|{\"k\":null}|/k is null",
        "--json-field /k|{\"k\":{}}|an object",
        "--json-field /k|{\"k\":NaN}|/k is NaN",
        "--json-field /k|{\"k\":100e2147483647}|too large an exponent",
        "--json-field /k|{\"k\":1e99999999999}|too large an exponent",
        "--json-field /k|{\"k\":1,\"k\":2}|twice",
        "--json-field /k|{\"k\":1}{\"k\":2}|more than one",
        "--json-field /k|{\"k\":1,|not complete",
        "--json-field /k|{\"k\":1,x}|not valid JSON",
        "--json-field /k|{\"k\":\"\\ud800\"}|surrogate",
      })
  void aBadRecordIsNamedOrSkipped(String options, String bad, String cause) {
    boolean csv = options.startsWith("--csv");
    String good = csv ? "0,%s\n" : options.startsWith("--json") ? "{\"k\":\"%s\"}\n" : "0\t%s\n";
    String input =
        (csv ? "n,k\n" : "\n") + good.formatted("a") + bad + "\n" + good.formatted("b") + bad;
    assertThat(fails(1, "add @seen " + options, input))
        .contains("standard input, line 3: ", cause, " was applied");
    assertThat(ok("filter @seen", "a\nb\n")).isEqualTo("a\n");
    Result skipping = run("query @seen --skip-bad " + options, input.getBytes(UTF_8));
    assertThat(skipping.status()).isZero();
    assertThat(skipping.out()).isEqualTo("a\ttrue\nb\tfalse\n");
    assertThat(skipping.err()).contains("skipped 2 bad records", "line 3", cause);
  }

  @Test
  void aCsvThatCannotBeUnderstoodIsNeverSkipped() {
    String command = "add @seen --skip-bad --csv --field k";
    assertThat(fails(1, command, "n;k\n1;a\n")).contains("line 1", "--delimiter ';'");
    assertThat(fails(1, command, "Report\nn,k\n")).contains("no column 'k'; it has 'Report'");
    assertThat(fails(1, command, "n, k\n1, a\n")).contains("space after a comma");
    assertThat(fails(1, command, "k,k\n")).contains("several columns");
    assertThat(fails(1, command, "n,k\r1,a\r")).contains("carriage return");
    assertThat(fails(1, command, "k\n\"a\nb\"\n\"c\nd\n")).contains("line 4", "never closed");
    assertThat(fails(1, command, "k\n\"a\nb\n\"c\"\n")).contains("line 2", "closing quote");
    assertThat(fails(1, command, "k\n\"" + "a\n".repeat(RecordReader.MAX_RECORD_BYTES)))
        .contains("line 2", "limit", "quote");
  }

  @Test
  void deepJsonIsRefused() {
    for (String pointer : List.of("/k", "/0".repeat(300))) {
      assertThat(fails(1, "add @seen --json-field " + pointer, "[".repeat(500_000)))
          .contains("line 1", "depth");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--field 0|not a number from 1",
        "--field name|needs --csv",
        "--json-field name|JSON pointer",
        "--json-field /a --csv|does not go with",
        "--log combined --regex a|does not go with",
        "--log combined|the key's field",
        "--log combined --field url|it has ip, user, time",
        "--regex (a) --field 2|no group '2'",
        "--regex (a)\\1|RE2's syntax",
        "--regex (a{100}){100}|past the limit",
        "--regex ((a{1000}){1,1000}){1000,}|past the limit",
        "--regex (?i)[\\x80-\\x{ffff}]|ignores case",
        "--header-line 2|needs --csv",
        "--delimiter ,|needs --field",
        "--field 1 --delimiter ab|one ASCII character",
        "--group-field 1|the key's field"
      })
  void aMistakeInTheOptionsCreatesNothing(String options, String message) {
    assertThat(fails(2, "dedup @new " + options, "a")).contains(message);
    assertThat(directory.resolve("new")).doesNotExist();
  }
}
