package io.shmsketch.cli.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A line must mean the same to the parser as to the manual, which reads those that it declines. */
class ParserTest {
  private static final List<String> WORDS =
      List.of(
          ("a,b,,-,--,-5,-inf,\"q\",@a,x=y,days,--csv,--csv=true,-csv,---csv,--cs,--field,--field=,"
                  + "--field=1,--field=--csv,--field=-h,-field,--key,--unit,--unit=Days,-n,-n5,-n=5,--n,-v,--v,"
                  + "--invert,-h,-V,--help,--version,--other")
              .split(",", -1));

  private static final class Sample implements Command {
    final Usage usage = new Usage("A sample.");
    boolean called;

    Sample() {
      usage.operand(Path.class, "FILE", "").required();
      usage.operand(String.class, "MORE", "").repeated();
      usage.flag("--csv", "");
      usage.flag("-v", "").alias("--invert");
      usage.option("-n", "K", "");
      usage.option("--field", "F", "").alias("--key").repeated();
      usage.option(TimeUnit.class, "--unit", "U", "");
    }

    @Override
    public Usage usage() {
      return usage;
    }

    @Override
    public void call(Streams streams) {
      called = true;
    }

    String values() {
      return Stream.concat(usage.operands.stream(), usage.options.stream())
          .map(Argument::all)
          .toList()
          .toString();
    }
  }

  private static Sample readByManual(String... words) throws IOException {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Output out = new Output(Channels.newChannel(nowhere), () -> false);
    Sample sample = new Sample();
    Manual manual = new Manual("", "");
    manual.add("sample", sample);
    manual.run(
        new Streams(InputStream.nullInputStream(), out, new PrintStream(nowhere), false, false),
        Stream.concat(Stream.of("sample"), Stream.of(words)).toArray(String[]::new));
    return sample;
  }

  @Test
  void theUsualFormsNeedNoManual() {
    Sample sample = new Sample();
    String line = "--field 1 f --key=2 -v -n -5 - --unit days -- --csv";
    assertThat(Parser.parse(sample.usage, line.split(" ", -1))).isTrue();
    assertThat(sample.values()).isEqualTo("[[f], [-, --csv], [], [true], [-5], [1, 2], [DAYS]]");
  }

  @Test
  void theManualReadsTheRareForms() throws IOException {
    Sample sample = readByManual("-5", "-vn5", "--csv=false");
    assertThat(sample.called).isTrue();
    assertThat(sample.values()).isEqualTo("[[-5], [], [], [true], [5], [], []]");
  }

  @Test
  void whatTheParserAcceptsTheManualReadsAlike() throws IOException {
    Random random = new Random(1);
    for (int accepted = 0; accepted < 500; ) {
      String[] words =
          random
              .ints(2 + random.nextInt(4), 0, WORDS.size())
              .mapToObj(WORDS::get)
              .toArray(String[]::new);
      Sample parsed = new Sample();
      if (Parser.parse(parsed.usage, words)) {
        accepted++;
        Sample read = readByManual(words);
        assertThat(read.called).as("%s", List.of(words)).isTrue();
        assertThat(parsed.values()).as("%s", List.of(words)).isEqualTo(read.values());
      }
    }
  }
}
