package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchSpec;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes that do not see the kernel's boot id, as under LXC or {@code ProcSubset=pid}. */
class ContainerTest {
  private static final SketchSpec<SkipListSet> SPEC = SkipListSet.spec(200);

  @TempDir Path directory;

  private List<String> container(String kind) throws IOException {
    Path id =
        Files.writeString(Files.createTempFile(directory, "id", ""), UUID.randomUUID() + "\n");
    return Root.afterMounting(
        kind.equals("hidden")
            ? "mount -t tmpfs none /proc/sys/kernel/random"
            : "mount --bind " + id + " /proc/sys/kernel/random/boot_id");
  }

  private static SketchStore store(Path directory) throws IOException {
    return SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"));
  }

  @BeforeEach
  void saveOneMember() throws IOException {
    try (SketchStore store = store(directory)) {
      Longs.add(store.openOrCreate("x", SPEC), 0, 1);
      store.checkpoint();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"made up", "hidden"})
  @Tag("slow")
  void itJoinsALiveWriterAndReopensWhatItLeftWhenKilled(String kind) throws IOException {
    try (SketchStore store = store(directory)) {
      SkipListSet set = store.openOrCreate("x", SPEC);
      Longs.add(set, 0, 101);
      store.list(); // This opens and closes the file, which drops a POSIX lock.
      assertThat(Root.run(container(kind), AddAndDie.class, directory)).isEqualTo("102");
      assertThat(set.put("host", 0)).isTrue();
    }
    assertThat(Root.run(container(kind), AddAndDie.class, directory)).isEqualTo("104");
    assertThat(Root.run(container(kind), AddAndDie.class, directory)).isEqualTo("105");
    assertThat(Root.run(List.of(), AddAndDie.class, directory)).isEqualTo("106");
  }

  @Test
  void withoutEvidenceItRefusesAndAfterARestartItRestores() throws IOException {
    Path live = directory.resolve("live/x.sketch");
    assertThat(Root.run(List.of(), AddAndDie.class, directory)).isEqualTo("2");
    byte[] before = Files.readAllBytes(live);
    assertThat(Root.run(container("made up"), AddAndDie.class, directory)).contains("cannot tell");
    assertThat(Files.readAllBytes(live)).isEqualTo(before);

    Files.setLastModifiedTime(live, FileTime.fromMillis(0));
    String output = Root.run(container("made up"), AddAndDie.class, directory);
    List<String> names = Directories.names(live.getParent());
    assertThat(output)
        .contains("the old file is now " + live.resolveSibling(names.get(2)))
        .endsWith("2");
  }

  /** Adds one member, prints the size, and ends without closing anything. */
  static final class AddAndDie {
    public static void main(String[] args) {
      try {
        SkipListSet set = store(Path.of(args[0])).openOrCreate("x", SPEC);
        set.put("member " + set.size(), 0);
        System.out.println(set.size());
      } catch (IOException e) {
        System.out.println(e.getMessage());
      }
      Runtime.getRuntime().halt(0);
    }
  }
}
