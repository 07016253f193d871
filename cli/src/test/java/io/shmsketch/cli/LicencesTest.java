package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The jar holds other people's libraries, and so must hold their licences and notices too. */
class LicencesTest {
  private static final Path NOTICES = Path.of("src/main/resources/META-INF/THIRD-PARTY.txt");

  /** The build lists there what it will shade in, each as GROUP:ARTIFACT:jar:VERSION:SCOPE:FILE. */
  private static final Path LIBRARIES = Path.of("target/libraries");

  private static final Pattern LIBRARY =
      Pattern.compile("(?m)^ +([^: ]+:[^:]+):jar:.*?:(?:compile|runtime):(.*?\\.jar)");

  /** Every library uses these names, so the build drops them rather than keep one by chance. */
  private static final String DROPPED = "META-INF/(LICENSE|NOTICE)[^/]*";

  private static List<MatchResult> libraries() throws IOException {
    return LIBRARY.matcher(Files.readString(LIBRARIES)).results().toList();
  }

  @Test
  void theNoticesNameExactlyTheLibrariesInTheJar() throws IOException {
    assertThat(Files.readAllLines(NOTICES).stream().filter(l -> l.matches("[\\w.-]+:[\\w.-]+")))
        .as("the artifacts that %s names", NOTICES)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(libraries().stream().map(l -> l.group(1)).toList());
  }

  @Test
  void whatALibraryShipsIsRepeatedWordForWord() throws IOException {
    String notices = words(Files.readString(NOTICES));
    for (MatchResult library : libraries()) {
      try (ZipFile jar = new ZipFile(library.group(2))) {
        for (ZipEntry entry : jar.stream().filter(e -> e.getName().matches(DROPPED)).toList()) {
          String text = words(new String(jar.getInputStream(entry).readAllBytes(), UTF_8));
          assertThat(text.startsWith("Apache License Version 2.0") || notices.contains(text))
              .as("%s holds the %s of %s", NOTICES, entry, library.group(1))
              .isTrue();
        }
      }
    }
  }

  private static String words(String text) {
    return text.replaceAll("\\s+", " ").strip();
  }
}
