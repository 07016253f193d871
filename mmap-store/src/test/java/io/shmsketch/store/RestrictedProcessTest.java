package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Processes that lack disk space or permission. */
class RestrictedProcessTest {
  @TempDir Path directory;

  private ChildJvm start(List<String> wrapper, String role) throws IOException {
    List<String> java =
        ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Child.class, role, directory);
    return ChildJvm.start(Stream.concat(wrapper.stream(), java.stream()).toList());
  }

  /** A limit on file size makes a write fail part of the way, as a full disk does. */
  private ChildJvm startWithLittleSpace(String role) throws IOException {
    return start(List.of("sh", "-c", "ulimit -f 400; exec \"$@\"", "sh"), role);
  }

  @Test
  void aFullDiskFailsCreationCleanly() throws IOException {
    try (ChildJvm child = startWithLittleSpace("create")) {
      assertThat(child.finish()).contains("big.sketch: cannot write");
    }
    assertThat(Directories.names(directory)).isEmpty();
  }

  @Test
  void aFullDiskDuringGrowthLosesNothing() throws IOException {
    long added;
    try (ChildJvm child = startWithLittleSpace("grow")) {
      added = Long.parseLong(child.finish());
    }
    assertThat(Directories.names(directory)).noneMatch(name -> name.endsWith(".tmp"));
    try (SketchStore store = SketchStore.open(directory)) {
      GrowingBloomFilter filter = store.open("growing", GrowingBloomFilter.class);
      assertThat(LongStream.range(0, added))
          .hasSizeGreaterThan(1000)
          .allMatch(filter::mightContain);
      assertThat(filter.add(added)).isTrue();
    }
  }

  @Test
  void aReaderWithoutWritePermissionSeesALiveWriter() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      SkipListSet set = store.openOrCreate("set", SkipListSet.spec(10));
      Path file = directory.resolve("set.sketch");
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("r--------"));
      boolean root = Files.isWritable(file);
      try (ChildJvm reader =
          start(root ? List.of("setpriv", "--bounding-set=-dac_override") : List.of(), "read")) {
        reader.expect("writable: false");
        set.put("a", 4);
        byte[] before = Files.readAllBytes(file);
        reader.go();
        assertThat(reader.finish()).isEqualTo("4.0");
        assertThat(Files.readAllBytes(file)).isEqualTo(before);
      }
    }
  }

  static final class Child {
    public static void main(String[] args) throws IOException {
      Path directory = Path.of(args[1]);
      try (SketchStore store =
          args[0].equals("read")
              ? SketchStore.openReadOnly(directory)
              : SketchStore.open(directory)) {
        switch (args[0]) {
          case "create" -> store.openOrCreate("big", BloomFilter.spec(10_000_000, 0.01));
          case "grow" -> grow(store.openOrCreate("growing", GrowingBloomFilter.spec(100, 1e-6)));
          default -> {
            SkipListSet set = store.open("set", SkipListSet.class);
            System.out.println("writable: " + Files.isWritable(directory.resolve("set.sketch")));
            ChildJvm.awaitGo();
            System.out.println(set.score("a"));
          }
        }
      } catch (IOException e) {
        System.out.println(e.getMessage());
      }
    }

    private static void grow(GrowingBloomFilter filter) {
      long key = 0;
      try {
        for (; key < 10_000_000; key++) {
          filter.add(key);
        }
      } catch (UncheckedIOException full) {
        System.out.println(key);
      }
    }
  }
}
