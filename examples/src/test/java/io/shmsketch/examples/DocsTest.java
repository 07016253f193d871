package io.shmsketch.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.DocExample;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The examples in the README and the docs work as written. */
class DocsTest {
  @TempDir Path scratch;

  static List<DocExample> java() throws IOException {
    return DocExample.ofKind("java");
  }

  static List<DocExample> sessions() throws IOException {
    return DocExample.ofKind("console");
  }

  @ParameterizedTest
  @MethodSource("java")
  void javaCompilesAndItsAssertionsHold(DocExample example) {
    assertThatCode(
            () -> example.run(scratch, "", "io.shmsketch.chronicle", "net.openhft.chronicle.bytes"))
        .doesNotThrowAnyException();
  }

  /** In the expected output, three dots stand for the rest of a line. */
  @ParameterizedTest
  @MethodSource("sessions")
  void aSessionPrintsWhatItShows(DocExample session) throws IOException {
    String launcher =
        String.join(
            "' '",
            ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), io.shmsketch.cli.Main.class));
    Files.writeString(scratch.resolve("shmsketch"), "#!/bin/sh\nexec '" + launcher + "' \"$@\"\n")
        .toFile()
        .setExecutable(true);
    boolean needsRedis = session.code().contains("$REDIS");
    assumeTrue(!needsRedis || RedisServer.isInstalled(), "redis-server is not installed");
    Map<Boolean, List<String>> lines =
        session.code().lines().collect(Collectors.partitioningBy(line -> line.startsWith("$ ")));
    String script =
        lines.get(true).stream().map(line -> line.substring(2)).collect(Collectors.joining("\n"));
    String expected =
        Pattern.quote(String.join("\n", lines.get(false))).replace("...\n", "\\E.*\\Q\n");
    try (RedisServer redis = needsRedis ? new RedisServer() : null;
        ChildJvm shell =
            ChildJvm.start(
                List.of(
                    "sh",
                    "-ec",
                    "cd \"$0\"; REDIS=$1\n" + script,
                    scratch.toString(),
                    needsRedis ? redis.address().toString() : ""))) {
      assertThat(shell.finish()).matches(expected);
    }
  }

  @Test
  void linksLeadSomewhere() throws IOException {
    for (Path page : DocExample.pages()) {
      assertThat(Pattern.compile("\\]\\(([^)#:]+)[)#]").matcher(Files.readString(page)).results())
          .allSatisfy(link -> assertThat(page.resolveSibling(link.group(1))).exists());
    }
  }

  @Test
  void theChronicleFlagsAreTheOnesTested() throws IOException {
    String flags =
        Files.readString(DocExample.ROOT.resolve("pom.xml"))
            .replaceAll("(?s).*<chronicle.flags>|</chronicle.flags>.*", "");
    assertThat(DocExample.ofKind("text"))
        .anyMatch(block -> block.code().strip().replace('\n', ' ').equals(flags));
  }
}
