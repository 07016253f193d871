package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.input.LineReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them. */
class InputTest extends CommandFixture {
  private static final String CLEAN = "alpha\nnaïve 🔑\n padded \n";

  @BeforeEach
  void create() {
    ok("create @empty --type bloom --capacity 10 --fpp 0.01");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alpha\r\nnaïve 🔑\r\n padded \r\n", "\uFEFFalpha\nnaïve 🔑\n\uFEFF padded ",
        "\n\r\nalpha\n \t\nnaïve 🔑\n padded \n\n", "\uFEFF\r\nalpha\nnaïve 🔑\n padded \r"
      })
  void ordinaryVariantsChangeNothing(String input) {
    assertThat(ok("filter -v @empty", input)).isEqualTo(CLEAN);
  }

  @Test
  void anotherEncodingIsNamedOrRefused() {
    byte[] utf16 = CLEAN.repeat(3000).getBytes(StandardCharsets.UTF_16);
    assertThat(run("filter -v @empty --encoding utf-16", utf16).out())
        .isEqualTo(CLEAN.repeat(3000));
    assertThat(run("filter -v @empty", utf16).err()).contains("line 1", "--encoding");
    byte[] latin = "a\nnaïve\n".getBytes(StandardCharsets.ISO_8859_1);
    assertThat(run("filter -v @empty --encoding latin1", latin).out()).isEqualTo("a\nnaïve\n");
    for (String option : List.of("", " --encoding ascii")) {
      Result result = run("filter -v @empty" + option, latin);
      assertThat(List.of(result.status(), result.out())).containsExactly(1, "a\n");
      assertThat(result.err()).contains("standard input, line 2", "not valid");
    }
    assertThat(fails(2, "add @empty --encoding klingon", "")).contains("klingon");
    assertThat(fails(1, "add @empty", "a\rb\r")).contains("carriage return");
  }

  @Test
  void linesOfEveryLengthSurviveTheBuffers() {
    SplittableRandom random = new SplittableRandom(1);
    String lines =
        IntStream.range(0, 3000)
                .mapToObj(
                    i ->
                        (i % 3 == 0 ? "é" : "\u000b").repeat(1 + random.nextInt(1 << (i % 12)))
                            + "\n")
                .collect(Collectors.joining())
            + "x".repeat(LineReader.MAX_LINE_BYTES)
            + "\n";
    assertThat(ok("filter -v @empty", lines)).isEqualTo(lines);
    assertThat(fails(1, "add @empty", "a\n" + "x".repeat(LineReader.MAX_LINE_BYTES + 1)))
        .contains("line 2", "limit");
  }

  @Test
  void weightsAsSpreadsheetsSaveThemAreRead() {
    ok("create @c --type count-min --epsilon 0.1 --delta 0.1");
    ok("add @c --weighted", "a\t3.0\nb\t4\t\r\nc\t 5 \n");
    assertThat(ok("count @c")).isEqualTo("12\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "b 2|a tab",
        "b\t-1|negative",
        "b\t1.5|whole number",
        "b\t1,000|whole number",
        "b\t1.000|whole number",
        "b\t1e19|64 bits"
      })
  void aBadWeightStopsAtItsLine(String line, String cause) {
    ok("create @c --type count-min --epsilon 0.1 --delta 0.1");
    assertThat(fails(1, "add @c --weighted", "a\t5\r\n\n" + line + "\nc\t1\n"))
        .contains("line 3", cause, "1 line was applied");
    assertThat(ok("count @c")).isEqualTo("5\n");
  }
}
