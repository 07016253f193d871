package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What people do to files by hand: move, copy, archive, remove and damage them. */
class EverydayHandlingTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1000, 0.001);
  private static final SketchSpec<GrowingBloomFilter> GROWING = GrowingBloomFilter.spec(10, 1e-6);

  @TempDir Path directory;

  private static void awaitRetirement(Sketch sketch) {
    while (sketch.isLive()) {
      LockSupport.parkNanos(1_000_000);
    }
  }

  @Test
  void aMovedFilterGoesOnGrowingAndItsOldNameIsFree() throws IOException {
    Path monday = Files.createDirectory(directory.resolve("old days")).resolve("mon\nday.sketch");
    try (SketchStore store = SketchStore.open(directory);
        SketchStore readers = SketchStore.openReadOnly(directory)) {
      GrowingBloomFilter filter = store.openOrCreate("seen", GROWING);
      GrowingBloomFilter reader = readers.open("seen", GrowingBloomFilter.class);
      Files.move(directory.resolve("seen.sketch"), monday);
      assertThat(store.openOrCreate("seen", GROWING)).isNotSameAs(filter);
      store.checkpoint();
      Longs.add(filter, 0, 5000);
      assertThat(Longs.holds(reader, 5000)).isTrue();
      assertThat(store.open("seen", GrowingBloomFilter.class).layerCount()).isOne();

      Files.delete(monday);
      awaitRetirement(filter);
    }
  }

  @Test
  void aMoveToAnotherFileSystemIsRefusedAndDeletesNothing() throws IOException {
    Path memory = Directories.createInMemory();
    try {
      assumeFalse(Files.getFileStore(memory).equals(Files.getFileStore(directory)));
      SketchFile from = SketchFile.at(memory.resolve("x.sketch"));
      SketchFile to = SketchFile.at(directory.resolve("x.sketch"));
      from.replace(SPEC, filter -> {});
      to.replace(SPEC, filter -> filter.add("kept"));
      assertThatThrownBy(() -> from.moveTo(to)).isInstanceOf(FileSystemException.class);
      assertThat(memory.resolve("x.sketch")).exists();
      try (BloomFilter kept = to.open(BloomFilter.class)) {
        assertThat(kept.mightContain("kept")).isTrue();
      }
    } finally {
      Directories.delete(memory);
    }
  }

  @Test
  void aRemovedFileRefusesUpdatesAndFailsCheckpointsUntilItIsPutBack() throws IOException {
    Path live = directory.resolve("live");
    try (SketchStore store = SketchStore.openWithSnapshots(live, directory.resolve("saved"))) {
      BloomFilter filter = store.openOrCreate("x", SPEC);
      store.checkpoint();
      filter.add("after the snapshot");
      Follower<BloomFilter> follower = store.follow("x", BloomFilter.class);
      Directories.delete(live);
      awaitRetirement(filter);

      assertThatThrownBy(() -> filter.add("alone")).isInstanceOf(SketchRetiredException.class);
      assertThatThrownBy(() -> follower.test("alone", BloomFilter::add))
          .hasMessageContaining("removed while in use");
      for (int again = 0; again < 2; again++) {
        assertThatThrownBy(store::checkpoint)
            .hasMessageContaining("removed while this process had it open");
      }
      store.replace("x", filter);
      store.checkpoint();
      assertThat(follower.get().mightContain("after the snapshot")).isTrue();
    }
  }

  @Test
  void aReaderFollowsAFileThatIsMovedOverItsOwn() throws IOException {
    Path name = directory.resolve("list.sketch");
    SketchFile.at(name).openOrCreate(SPEC).close();
    SketchFile.at(directory.resolve("new")).replace(SPEC, filter -> filter.add("new"));
    try (Follower<BloomFilter> follower = SketchFile.at(name).followReadOnly(BloomFilter.class)) {
      BloomFilter old = follower.get();
      Files.move(directory.resolve("new"), name, StandardCopyOption.REPLACE_EXISTING);
      awaitRetirement(old);
      assertThat(follower.get().mightContain("new")).isTrue();
    }
  }

  @Test
  void aFileThatKeepsAnotherLinkSurvivesTheRemovalOfItsName() throws IOException {
    Path name = directory.resolve("x.sketch");
    try (BloomFilter filter = SketchFile.at(name).openOrCreate(SPEC)) {
      filter.add("a");
      Files.createLink(directory.resolve("link.sketch"), name);
      Files.delete(name);
      awaitRetirement(filter);
    }
    try (BloomFilter kept = SketchFile.at(directory.resolve("link.sketch")).openOrCreate(SPEC)) {
      assertThat(List.of(kept.add("a"), kept.add("b"))).containsExactly(false, true);
    }
  }

  @Test
  void anEmptiedOrDamagedFileCanBeReplacedAndDeleted() throws IOException {
    byte[] good = SPEC.allocateDirect().toByteArray();
    List<byte[]> damaged = new ArrayList<>(List.of(new byte[good.length]));
    IntStream.of(0, 3, 100, 256, good.length - 1)
        .forEach(length -> damaged.add(Arrays.copyOf(good, length)));
    for (int at : new int[] {0, 8, 10, 60, 120, 128, 135, 136, 152, 200}) {
      damaged.add(good.clone());
      damaged.get(damaged.size() - 1)[at] ^= 0x55;
    }
    Path live = directory.resolve("live");
    try (SketchStore store = SketchStore.openWithSnapshots(live, directory.resolve("saved"))) {
      for (byte[] bytes : damaged) {
        Files.write(live.resolve("x.sketch"), bytes);
        store.replace("x", SPEC, filter -> filter.add("new"));
        assertThat(store.open("x", BloomFilter.class).mightContain("new")).isTrue();
        store.delete("x");
        Files.write(live.resolve("x.sketch"), bytes);
        Files.write(directory.resolve("saved/x.sketch"), bytes);
        assertThat(store.delete("x")).isTrue();
        assertThat(Directories.names(live)).containsExactly(".snapshots");
        assertThat(directory.resolve("saved/x.sketch")).doesNotExist();
      }
    }
  }

  @Test
  void aGrownFileThatWasCutShortIsRefused() throws IOException {
    Path name = directory.resolve("x.sketch");
    try (GrowingBloomFilter filter = SketchFile.at(name).openOrCreate(GROWING)) {
      Longs.add(filter, 0, 1000);
    }
    byte[] whole = Files.readAllBytes(name);
    byte[] padded = Arrays.copyOf(whole, whole.length + 5);
    assertThat(Longs.holds(Sketch.fromBytes(padded, Sketch.class), 1000)).isTrue();
    Files.write(name, Arrays.copyOf(whole, whole.length - 8));
    assertThatThrownBy(() -> SketchFile.at(name).open(Sketch.class))
        .hasMessageContaining("truncated");
    assertThat(Files.size(name)).isEqualTo(whole.length - 8);
  }

  @Test
  void anInterruptedThreadCanMakeEveryCallAndKeepsItsFlag() throws IOException {
    Path live = directory.resolve("live");
    Thread.currentThread().interrupt();
    try (SketchStore store = SketchStore.openWithSnapshots(live, directory.resolve("saved"))) {
      Longs.add(store.openOrCreate("set", SkipListSet.spec(100)), 0, 50);
      GrowingBloomFilter filter = store.openOrCreate("x", GROWING);
      Follower<GrowingBloomFilter> follower = store.follow("x", GrowingBloomFilter.class);
      Longs.add(filter, 0, 1000);
      store.replace("x", filter);
      Longs.add(follower.get(), 1000, 5000);
      store.flush();
      store.checkpoint();
      store.snapshot("x", directory.resolve("copy"));
      assertThat(store.delete("set")).isTrue();
      follower.close();
      Files.delete(live.resolve("x.sketch"));
      assertThat(Longs.holds(store.open("x", Sketch.class), 5000)).isTrue();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void namesOutsideAsciiWorkInTheCLocale() throws IOException {
    List<String> command = new ArrayList<>(List.of("env", "LC_ALL=C"));
    command.addAll(
        ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), InTheCLocale.class, directory));
    try (ChildJvm child = ChildJvm.start(command)) {
      assertThat(child.finish()).isEqualTo("true true");
    }
    assertThat(Path.of(URI.create(directory.toUri() + "saved/cl%C3%A9.sketch"))).exists();
  }

  static final class InTheCLocale {
    public static void main(String[] args) throws IOException {
      Path live = Path.of(args[0], "live");
      try (SketchStore store = SketchStore.openWithSnapshots(live, Path.of(args[0], "saved"))) {
        Files.createFile(Path.of(URI.create(live.toUri() + "latin-%E9.sketch")));
        store.replace("clé", SPEC, filter -> filter.add("a"));
        store.openOrCreate("plain", SPEC);
        store.checkpoint();
        System.out.print(store.list().equals(List.of("clé", "plain")) + " ");
        System.out.print(store.open("clé", BloomFilter.class).mightContain("a"));
      }
    }
  }
}
