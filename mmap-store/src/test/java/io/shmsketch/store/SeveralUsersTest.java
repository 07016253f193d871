package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store that root, a service and a member of the service's group all use. */
class SeveralUsersTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(100, 0.01);
  private static final int SERVICE = 61_001;
  private static final int COLLEAGUE = 61_002;
  private static final int GROUP = 61_000;

  @TempDir Path directory;

  private String as(int user, String... steps) throws IOException {
    List<String> wrapper = new ArrayList<>(List.of("sh", "-c", "umask 077; exec \"$@\"", "sh"));
    wrapper.addAll(Root.asUser(user, GROUP));
    return Root.run(wrapper, Steps.class, directory, String.join(",", steps));
  }

  private void own(Path file, int user, int mode) throws IOException {
    Root.asUser(user, GROUP);
    Files.setAttribute(file, "unix:uid", user);
    Files.setAttribute(file, "unix:gid", GROUP);
    Files.setAttribute(file, "unix:mode", mode);
  }

  private List<Object> attributeOfAll(String attribute) throws IOException {
    List<Object> values = new ArrayList<>();
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList()) {
        values.add(Files.getAttribute(file, attribute));
      }
    }
    return values;
  }

  @Test
  void whatRootMakesInAServicesStoreBelongsToTheService() throws IOException {
    own(directory, SERVICE, 0700);
    assertThat(as(SERVICE, "add", "checkpoint")).isEmpty();
    Directories.delete(directory.resolve("live"));
    Steps.main(directory.toString(), "add,snapshot,replace,checkpoint");
    assertThat(attributeOfAll("unix:uid")).containsOnly(SERVICE);
    Steps.main(directory.toString(), "delete,add");
    assertThat(attributeOfAll("unix:uid")).containsOnly(SERVICE);
    assertThat(as(SERVICE, "add", "checkpoint", "delete")).isEmpty();
  }

  @Test
  void aGroupStoreStaysOpenToItsGroupWhateverTheUmask() throws IOException {
    own(directory, 0, 02770);
    assertThat(as(SERVICE, "add", "checkpoint", "delete", "add")).isEmpty();
    assertThat(as(COLLEAGUE, "add", "replace", "checkpoint", "delete", "add")).isEmpty();
    assertThat(attributeOfAll("unix:gid")).containsOnly(GROUP);
    assertThat((int) Files.getAttribute(directory.resolve("live"), "unix:mode") & 07777)
        .isEqualTo(02770);
  }

  @Test
  void aRefusalInAStickyDirectoryLeavesTheOwnerUnharmed() throws IOException {
    own(directory, 0, 0755);
    own(Files.createDirectory(directory.resolve("live")), 0, 03777);
    own(Files.createDirectory(directory.resolve("saved")), 0, 02777);
    assertThat(as(SERVICE, "add", "checkpoint")).isEmpty();
    try (Sketch running = SketchFile.at(directory.resolve("live/x.sketch")).open(Sketch.class)) {
      assertThat(as(COLLEAGUE, "add", "replace", "delete").lines())
          .hasSize(2)
          .allMatch(line -> line.contains("only its owner"));
      assertThat(running.isLive()).isTrue();
    }
    assertThat(directory.resolve("saved/x.sketch")).exists();
    assertThat(as(SERVICE, "add", "replace", "delete")).isEmpty();
    assertThat(Directories.names(directory.resolve("live"))).containsExactly(".snapshots");
  }

  /** Does each step, and prints those that fail. */
  static final class Steps {
    public static void main(String... args) throws IOException {
      Path directory = Path.of(args[0]);
      try (SketchStore store =
          SketchStore.openWithSnapshots(
              directory.resolve("live"), directory.resolve("saved"), FileAccess.GROUP)) {
        for (String step : args[1].split(",", -1)) {
          try {
            switch (step) {
              case "add" -> store.openOrCreate("x", SPEC).add(1);
              case "replace" -> store.replace("x", SPEC, empty -> {});
              case "snapshot" -> store.snapshot("x", directory.resolve("copy.sketch"));
              case "checkpoint" -> store.checkpoint();
              default -> store.delete("x");
            }
          } catch (IOException e) {
            System.out.println(step + ": " + e);
          }
        }
      }
    }
  }
}
