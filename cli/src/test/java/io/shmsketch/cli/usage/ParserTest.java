package io.shmsketch.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.shmsketch.cli.usage.Parser.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parser, the help page and the completion of one sample subcommand. */
class ParserTest {
  enum Unit {
    HOURS,
    DAYS
  }

  private final Usage usage = new Usage("A sample.\nIt has 100% of two paragraphs.");

  ParserTest() {
    usage.operand(Path.class, "FILE", "A file.").required();
    usage.operand(String.class, "MORE", "Others.").repeated();
    usage.flag("--csv", "A flag whose description is long enough to need a second line.");
    usage.flag("-v", "Inverts.").alias("--invert");
    usage.option("-n", "K", "A count.");
    usage.option("--field", "F", "Fields.").alias("--another-name").repeated();
    usage.option(Unit.class, "--unit", "U", "A unit.");
  }

  private Request parse(String line) {
    return Parser.parse(usage, line.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --field 1 f --another-name=2 -v -n -5 - | [[f], [-], [], [true], [-5], [1, 2], []]
          f --unit Days -- --csv -h               | [[f], [--csv, -h], [], [], [], [], [DAYS]]
          -vn5 f --csv                            | [[f], [], [true], [true], [5], [], []]
          @f -n=5 --field "q" --field=--csv       | [[@f], [], [], [], [5], ["q", --csv], []]
          f -n -inf --field - --field a=b         | [[f], [], [], [], [-inf], [-, a=b], []]
          """)
  void argumentsGetTheirValues(String line, String values) {
    assertThat(parse(line)).isEqualTo(Request.RUN);
    assertThat(
            Stream.concat(usage.operands.stream(), usage.options.stream())
                .map(Argument::all)
                .toList())
        .hasToString(values);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --csv               | FILE is missing
          f --cs              | '--cs' is not an option
          f --csv=1           | '--csv=1' is not an option
          f --field           | --field needs a value
          f --field --csv     | --field needs a value
          f -n 1 -n 2         | -n may be given only once
          f -v --invert       | --invert may be given only once
          f --unit weeks      | --unit: 'weeks' is not one of hours, days
          """)
  void aMistakeIsExplained(String line, String message) {
    assertThatIllegalArgumentException().isThrownBy(() -> parse(line)).withMessage(message);
  }

  @Test
  void helpNeedsNoOtherArgument() {
    assertThat(parse("--unit weeks -h")).isEqualTo(Request.HELP);
    assertThat(parse("--version")).isEqualTo(Request.VERSION);
    assertThat(Help.page("sample", usage))
        .isEqualTo(
            """
            Usage: shmsketch sample FILE [MORE...] [OPTION...]
            A sample.
            It has 100% of two paragraphs.

              FILE                    A file.
              MORE                    Others.
              --csv                   A flag whose description is long enough to need a
                                      second line.
              -v, --invert            Inverts.
              -n K                    A count.
              --field, --another-name F
                                      Fields.
              --unit U                A unit.
              -h, --help              Prints this page.
            """);
  }

  @ParameterizedTest
  @CsvSource({
    "sa, sample",
    "sample f --f, --field",
    "sample --csv --in, --invert",
    "sample --unit \"\", hours days",
    "sample --csv f, ''"
  })
  void bashCompletesWords(String typed, String offered) throws IOException {
    String script =
        Completion.script(Map.of("sample", usage))
            + "COMP_WORDS=(shmsketch %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))\n".formatted(typed)
            + "_shmsketch; printf %s \"${COMPREPLY[*]}\"";
    Process bash = new ProcessBuilder("bash", "-c", script).redirectErrorStream(true).start();
    assertThat(bash.getInputStream()).hasContent(offered);
  }
}
