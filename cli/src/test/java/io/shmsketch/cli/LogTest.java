package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fields of access logs, and groups of patterns. */
class LogTest extends CommandFixture {
  private static final String START = "192.0.2.1 - - [02/Jan/2027:10:00:00 +0000] ";
  private static final String GOOD = START + "\"GET / HTTP/1.1\" 200 5 \"-\" \"curl\"\n";

  @BeforeEach
  void create() {
    ok("create @f --type bloom --capacity 100 --fpp 1e-9");
  }

  /** Returns some fields of a line as reports spell them, with a bar between them. */
  private String fields(String names, String line) {
    return Stream.of(names.split(" "))
        .map(name -> ok("query @f --log combined --field " + name, line + "\r\n"))
        .map(answer -> answer.replace("\tfalse\n", ""))
        .collect(Collectors.joining("|"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          "GET /a?b=1?c HTTP/1.1" 200 5 "http://r/" "M (X)" ; GET|/a|b=1?c|200|5|http://r/|M (X)
          "POST /a HTTP/1.0" 304 -                          ; POST|/a|\\z|304|0|-|-
          "GET /a HTTP/2.0" 200 5 0.003                     ; GET|/a|\\z|200|5|-|-
          "-" 408 0 "-" "-"                                 ; -|-|\\z|408|0|-|-
          "" 400 0 "" ""                                    ; -|-|\\z|400|0|\\z|\\z
          "\\x16\\x03 \\x01" 400 9 "-" "-"                  ; -|-|\\z|400|9|-|-
          "GET /a b?" 400 9 "-" "-"                         ; GET|/a b|\\z|400|9|-|-
          "GET /\\"\\xc3\\xa9 HTTP/1.1" 200 5 "\\\\" "\\" 1 \\"" ; GET|/"é|\\z|200|5|\\\\|" 1 "
          "GET /\\x22\\xC3\\xA9 HTTP/1.1" 200 5 "\\x5C" "a" "b"  ; GET|/"é|\\z|200|5|\\\\|a
          """)
  void aRequestIsReadAsEitherServerWritesIt(String rest, String expected) {
    assertThat(fields("method path query status bytes referrer agent", START + rest))
        .isEqualTo(expected);
  }

  @Test
  void theClientAndExtraFieldsCanBeChosen() {
    String line =
        "::1 - ann [x] lee [02/Jan/2027:10:00:00 +0000] \"-\" 200 5 \"-\" \"-\" \"a, b\" 0.25";
    assertThat(fields("ip user time 11 12", line))
        .isEqualTo("::1|ann [x] lee|02/Jan/2027:10:00:00 +0000|a, b|0.25");
    assertThat(fields("user", GOOD.strip().replace("- -", "- \"\""))).isEqualTo("\"\"");
    assertThat(fails(1, "add @f --log combined --field 11", GOOD)).contains("no field 11, only 10");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027/01/02 10:00:00 [error] 7#7: open() \"/a\" failed",
        "example.org:80 " + START + "\"GET / HTTP/1.1\" 200 5",
        START + "\"GET / HTTP/1.1\" 200",
        START + "\"GET / HTTP/1.1\" OK 5",
        START + "\"GET / HTTP/1.1\" 200 5 \"-\" \"cut sho",
        START + "\"GET / HTT" + START + "\"GET / HTTP/1.1\" 200 5",
        "\"",
        "] \"\" 1 1"
      })
  void aLineOfAnotherFormIsABadRecord(String bad) {
    String input = GOOD + bad + "\n" + GOOD;
    assertThat(fails(1, "add @f --log combined --field ip", input))
        .contains("line 2: it is not a line of a common or combined log");
    assertThat(ok("filter @f --log combined --field ip --skip-bad", input)).isEqualTo(GOOD + GOOD);
  }

  @Test
  void aPatternsGroupsAreItsFields() {
    String line = "at é user=zoë ms=12\n";
    String query = "query @f --regex user=(?<who>\\pL+)(!)?.ms=(\\d+)";
    assertThat(ok(query + " --field who", line)).isEqualTo("zoë\tfalse\n");
    assertThat(ok(query + " --field 3,2", line)).isEqualTo("12|\tfalse\n");
    assertThat(ok(query, line)).isEqualTo("zoë||12\tfalse\n");
    assertThat(ok("query @f --regex \\d+$", line)).isEqualTo("12\tfalse\n");
    assertThat(ok("query @f --regex (?i)ZO[\\x{c0}-\\x{ff}]", line)).isEqualTo("zoë\tfalse\n");
    assertThat(fails(1, query, line + "other\n")).contains("line 2: it does not match");
    assertThat(run("query @f --regex ^([^,]*),", "café,x,y".getBytes(ISO_8859_1)).out())
        .isEqualTo("caf\\xe9\tfalse\n");
  }

  /** A matcher that backtracks would not finish either of these in years. */
  @ParameterizedTest
  @ValueSource(strings = {"^(a+)+$", "(.*a){20}b"})
  void noPatternTakesLong(String pattern) {
    assertThat(fails(1, "add @f --regex " + pattern, "a".repeat(20_000) + "!"))
        .contains("does not match");
  }
}
