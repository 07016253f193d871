package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher script, with stand-ins for Maven and Java that note what they are asked to make. */
class LauncherTest {
  private static final String MAVEN =
      """
      echo jar >>"$MADE"; mkdir -p cli/target
      echo half >cli/target/shmsketch.jar; sleep 0.2; echo whole >cli/target/shmsketch.jar
      """;
  private static final String JAVA =
      """
      for word; do
        case $previous in -cp) jar=$word;; esac
        case $word in -XX:SharedArchiveFile=*) archive=${word#*=};; esac
        previous=$word
      done
      case $* in
        *-Xshare:dump*) echo archive >>"$MADE"; echo archived >"$archive";;
        *.Main*) cat "$jar" "$archive";;
      esac
      """;

  @TempDir Path directory;

  @BeforeEach
  void installTools() throws IOException {
    assertThat(write("jdk/bin/mvn", "#!/bin/sh\n" + MAVEN).toFile().setExecutable(true)).isTrue();
    assertThat(write("jdk/bin/java", "#!/bin/sh\n" + JAVA).toFile().setExecutable(true)).isTrue();
    write("a place/shmsketch", Files.readString(Path.of("../shmsketch")));
  }

  private Path write(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private void age(String name) throws IOException {
    Files.setLastModifiedTime(directory.resolve(name), FileTime.from(Instant.EPOCH));
  }

  /** Starts some runs a moment apart, checks what each ran, and returns what they made. */
  private List<String> run(String place, int count) throws Exception {
    Path made = write("made", "");
    ProcessBuilder launcher =
        new ProcessBuilder("sh", directory.resolve(place) + "/shmsketch")
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    launcher.environment().remove("JAVA_HOME");
    launcher.environment().put("PATH", directory.resolve("jdk/bin") + ":" + System.getenv("PATH"));
    launcher.environment().put("MADE", made.toString());
    List<Process> runs = new ArrayList<>(List.of(launcher.start()));
    while (runs.size() < count) {
      Thread.sleep(60);
      runs.add(launcher.start());
    }
    for (Process run : runs) {
      assertThat(new String(run.getInputStream().readAllBytes(), UTF_8))
          .isEqualTo("whole\narchived\n");
      assertThat(run.waitFor()).isZero();
    }
    return Files.readAllLines(made);
  }

  @Test
  void racingRunsShareOneBuildOfWhatIsStale() throws Exception {
    assumeTrue(Files.exists(Path.of("/usr/bin/flock")), "flock is not installed");
    write("a place/pom.xml", "");
    write("a place/cli/pom.xml", "");
    for (String module : List.of("offheap-core", "mmap-store", "server", "cli")) {
      write("a place/" + module + "/src/main/A.java", "");
    }
    assertThat(run("a place", 3)).containsExactly("jar", "archive");
    assertThat(run("a place", 1)).isEmpty();
    age("a place/cli/target/shmsketch.jar");
    assertThat(run("a place", 3)).containsExactly("jar", "archive");
  }

  @Test
  void anInstalledCopyRenewsItsArchiveAfterAMoveOrANewJvm() throws Exception {
    write("a place/shmsketch.jar", "whole\n");
    assertThat(run("a place", 1)).containsExactly("archive");
    Files.move(directory.resolve("a place"), directory.resolve("moved"));
    assertThat(run("moved", 1)).containsExactly("archive");
    assertThat(run("moved", 1)).isEmpty();
    for (String name : List.of("jdk/bin/java", "moved/shmsketch.jar", "moved/jdk.jsa")) {
      age(name); // Only the JVM's directory is newer than the archive.
    }
    assertThat(run("moved", 1)).containsExactly("archive");
  }

  @Test
  void aJarWithAnOlderTimeRenewsTheArchiveEvenWhereFlockFails() throws Exception {
    assertThat(write("jdk/bin/flock", "#!/bin/sh\nexit 71").toFile().setExecutable(true)).isTrue();
    write("a place/shmsketch.jar", "whole\n");
    assertThat(run("a place", 1)).containsExactly("archive");
    age("a place/shmsketch.jar");
    assertThat(run("a place", 1)).containsExactly("archive");
    assertThat(run("a place", 1)).isEmpty();
  }

  /** Runs the real JVM, on a jar that only points to the classes of this build. */
  @Test
  void theEnvironmentMayNameACollectorAndTheJvmsErrorsAreNoResults() throws Exception {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest
        .getMainAttributes()
        .putValue(
            "Class-Path",
            Stream.of(System.getProperty("java.class.path").split(":", -1))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(directory.resolve("a place/shmsketch.jar")), manifest)
        .close();
    // The stand-in refuses to make an archive, which would take seconds.
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    write(
        "jdk/bin/java", "#!/bin/sh\ncase $* in *.Main*) exec '" + java + "' \"$@\";; esac; exit 1");
    assertThat(versionWith("-XX:+UseG1GC")).startsWith("shmsketch ");
    assertThat(versionWith("-XX:+UseG1GC -XX:+UseParallelGC")).isEmpty();
  }

  private String versionWith(String options) throws IOException {
    ProcessBuilder launcher =
        new ProcessBuilder("sh", directory + "/a place/shmsketch", "--version")
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    launcher.environment().put("JAVA_HOME", directory + "/jdk");
    launcher.environment().put("JAVA_TOOL_OPTIONS", options);
    return new String(launcher.start().getInputStream().readAllBytes(), UTF_8);
  }
}
