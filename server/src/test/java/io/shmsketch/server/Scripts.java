package io.shmsketch.server;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The command lines of the test's scripts, which use Debian's python3-redis and node-redis. */
final class Scripts {
  private static final Path DIRECTORY = Path.of("src/test/scripts");

  private Scripts() {}

  static List<String> python(String script, Object... args) {
    return command(Stream.of("/usr/bin/python3"), script, args);
  }

  static List<String> node(String script, Object... args) {
    return command(Stream.of("env", "NODE_PATH=/usr/share/nodejs", "node"), script, args);
  }

  private static List<String> command(Stream<String> program, String script, Object[] args) {
    Stream<Object> rest = Stream.concat(Stream.of(DIRECTORY.resolve(script)), Arrays.stream(args));
    return Stream.concat(program, rest.map(String::valueOf)).toList();
  }
}
