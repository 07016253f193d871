package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the command in this JVM. In a command line, {@code @name} is a file of the test's directory.
 */
abstract class CommandFixture {
  static final Path PYTHON = Path.of("/usr/bin/python3");

  @TempDir Path directory;

  record Result(int status, String out, String err) {}

  String[] words(String line) {
    return Arrays.stream(line.split(" "))
        .map(word -> word.startsWith("@") ? directory.resolve(word.substring(1)).toString() : word)
        .toArray(String[]::new);
  }

  Result run(String line, String input) {
    return run(line, input.getBytes(UTF_8));
  }

  Result run(String line, byte[] input) {
    return run(line, new ByteArrayInputStream(input), new ByteArrayOutputStream());
  }

  Result run(String line, InputStream in, OutputStream out) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Output output = new Output(Channels.newChannel(out), () -> false);
    int status = Main.run(new Streams(in, output, new PrintStream(err, true, UTF_8)), words(line));
    assertThat(err.toString(UTF_8)).doesNotContain("\tat ", "Exception");
    String printed = out instanceof ByteArrayOutputStream kept ? kept.toString(UTF_8) : "";
    return new Result(status, printed, err.toString(UTF_8));
  }

  String ok(String line) {
    return ok(line, "");
  }

  String ok(String line, String input) {
    Result result = run(line, input);
    assertThat(result.status).as(result.err).isZero();
    return result.out;
  }

  /** Returns the message of a command that must end with {@code status}. */
  String fails(int status, String line, String input) {
    Result result = run(line, input);
    assertThat(result.status).as(result.err).isEqualTo(status);
    return result.err;
  }

  static String numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> i + "\n").collect(Collectors.joining());
  }
}
