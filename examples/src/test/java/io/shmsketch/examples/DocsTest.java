package io.shmsketch.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.testkit.DocExample;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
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
  @Tag("slow")
  void aSessionPrintsWhatItShows(DocExample session) throws IOException {
    boolean needsRedis = session.code().contains("$REDIS");
    assumeTrue(!needsRedis || RedisServer.isInstalled(), "redis-server is not installed");
    Map<Boolean, List<String>> lines =
        session.code().lines().collect(Collectors.partitioningBy(line -> line.startsWith("$ ")));
    String script =
        lines.get(true).stream().map(line -> line.substring(2)).collect(Collectors.joining("\n"));
    String expected =
        Pattern.quote(String.join("\n", lines.get(false))).replace("...\n", "\\E.*\\Q\n");
    try (RedisServer redis = needsRedis ? new RedisServer() : null) {
      String prelude = needsRedis ? "REDIS='" + redis.address() + "'\n" : "";
      assertThat(new Shell(scratch).run(prelude + script)).matches(expected);
    }
  }

  @Test
  void linksLeadToAPageAndAHeading() throws IOException {
    Pattern link = Pattern.compile("\\]\\(([^)#:]*)(?:#([^)]+))?\\)");
    for (Path page : DocExample.pages()) {
      for (MatchResult found : link.matcher(Files.readString(page)).results().toList()) {
        Path target = found.group(1).isEmpty() ? page : page.resolveSibling(found.group(1));
        assertThat(target).as("a link of %s", page).exists();
        if (found.group(2) != null) {
          assertThat(anchorsOf(target)).as("a link of %s", page).contains(found.group(2));
        }
      }
    }
  }

  @Test
  void theReadmeLeadsToEveryPage() throws IOException {
    String readme = Files.readString(DocExample.ROOT.resolve("README.md"));
    assertThat(DocExample.pages().stream().skip(1))
        .allSatisfy(page -> assertThat(readme).contains("(docs/" + page.getFileName() + ")"));
  }

  private static List<String> anchorsOf(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(line -> line.toLowerCase(Locale.ROOT).replaceAll("^#+ |[^a-z0-9 -]", ""))
        .map(heading -> heading.replace(' ', '-'))
        .toList();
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
