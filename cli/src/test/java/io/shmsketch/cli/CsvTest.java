package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of a CSV file that are not data. In a table of cases, a slash ends a line. */
class CsvTest extends CommandFixture {
  private static final String CLEAN = "id,ms\nx,1\ny,2\n";

  @BeforeEach
  void create() {
    ok("create @f --type bloom --capacity 100 --fpp 1e-9");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id,ms/x,1/id,ms/y,2                    |
          id,ms/x,1/\uFEFF"id","ms",/y,2/id,ms   |
          sep=;/id;ms/x;1/sep=;/id;ms/y;2        |
          \uFEFF"sep=,"/id,ms/x,1/y,2            |
          sep=;;/id;ms/x;1/y;2                   | --delimiter ;
          Sales, "May/,/for 2027,/id,ms/x,1/y,2  | --header-line 4
          sep=;/Sales;/id;ms/x;1/y;2             | --header-line 3
          """)
  void rowsThatAreNotDataChangeNothing(String lines, String options) {
    for (String fields : new String[] {"", " --field 1", " --field ms"}) {
      String line = "query @f --csv" + fields;
      assertThat(ok(line + (options == null ? "" : " " + options), lines.replace("/", "\r\n")))
          .isEqualTo(ok(line, CLEAN));
    }
  }

  @Test
  void dedupPrintsOneHeaderForJoinedFiles() {
    assertThat(ok("dedup @f --csv", "sep=,\nid,ms\nx,1\nid,ms\ny,2\n")).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sales/id,ms/x,1",
        "Sales,/id,ms/x,1",
        "Sales, May/id,ms/x,1",
        ",Sales,/,,/id,ms,n/x,1,2",
        "Sales/made today//id,ms/x,1",
        "Sales,,/made,today,/id,ms,n/x,1,2",
        "Sales,2027/id,ms,n/x,1,2"
      })
  void aTitleIsNeverTakenAsData(String lines) {
    for (String fields : new String[] {"", " --field 1", " --field 2", " --field id"}) {
      Result result = run("dedup @f --csv --skip-bad" + fields, lines.replace('/', '\n'));
      assertThat(result.status()).isOne();
      assertThat(result.out()).isEmpty();
      assertThat(result.err()).contains("title", "--header-line", "0 records were applied");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          id;price,net/x;1,5          | --field 1       | both ',' and ';'
          id;price, net/x;1,5         | --field id      | --delimiter ';'
          sep=;/id;ms                 | --delimiter ,   | different delimiters
          id,ms/x,1/ms,id/2,y         | --field id      | line 3: it is the header again, in another order
          May/id,ms/x,1/June/id,ms    | --header-line 2 | may follow more titles
          id,ms/x,1                   | --header-line 9 | ends before
          id,1/x,y                    | --field 1       | write '#2' or '#1'
          """)
  void whatCouldBeMisreadIsExplained(String lines, String options, String cause) {
    assertThat(fails(1, "add @f --csv --skip-bad " + options, lines.replace('/', '\n')))
        .contains(cause);
  }

  @Test
  void theUserCanSettleEachDoubt() {
    assertThat(ok("query @f --csv --field #1 --field #2", "id,1\nx,y")).isEqualTo("x|y\tfalse\n");
    assertThat(ok("query @f --csv --field 2027", "id,2027\nx,y")).isEqualTo("y\tfalse\n");
    assertThat(ok("query @f --csv --field 1", "1,2\nx,y")).isEqualTo("x\tfalse\n");
    assertThat(ok("query @f --csv --field 2 --header-line 1", "id,\nx,y")).isEqualTo("y\tfalse\n");
    assertThat(ok("query @f --csv --field 1 --delimiter ,", "a;b,c\nx,y")).isEqualTo("x\tfalse\n");
    assertThat(ok("query @f --csv --field c", "a;b,c\nx,y")).isEqualTo("y\tfalse\n");
  }

  @Test
  void inOneColumnTheHeaderMayBeAValue() {
    String words = "word\na\nword\n\"word\"\n";
    assertThat(fails(1, "query @f --csv", words)).contains("line 3: it repeats the header");
    assertThat(ok("query @f --csv --skip-bad", words)).isEqualTo("a\tfalse\nword\tfalse\n");
  }

  @Test
  void aQuotedValueIsKeptAsItIs() {
    assertThat(ok("query @f --csv", "k\r\n\"\"\r\n\r\n\"a\r\nb\"\r\n\"a\nb\"\r\n"))
        .isEqualTo("\\z\tfalse\na\\r\\nb\tfalse\na\\nb\tfalse\n");
  }
}
