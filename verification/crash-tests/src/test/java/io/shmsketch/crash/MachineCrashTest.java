package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as a power loss leaves them: pages from different moments of a run, under another boot. */
class MachineCrashTest {
  private static final int PAGE = 4096;
  private static final int FLUSHED = 10_000;
  private static final int BOOT_OFFSET = 144;

  @TempDir Path directory;

  private static boolean tears(SketchSpec<?> spec) {
    return ((Spec<?>) spec).layout().crashEffect() == CrashEffect.TORN;
  }

  @Test
  void theStructuresThatMoveDataAreKnownToTear() {
    assertThat(Samples.specs().stream().filter(MachineCrashTest::tears).map(SketchSpec::typeName))
        .contains("cuckoo", "sorted-set", "stream-summary")
        .doesNotContain("bloom", "count-min", "hll");
  }

  private Path live() {
    return directory.resolve("live/x.sketch");
  }

  private SketchStore open(boolean snapshots) throws IOException {
    Path store = live().getParent();
    return snapshots
        ? SketchStore.openWithSnapshots(store, directory.resolve("saved"))
        : SketchStore.open(store);
  }

  /** Writes the bytes as the live file, as if they had been written under another boot. */
  private void reboot(byte[] bytes) throws IOException {
    Files.delete(live());
    Files.write(live(), Reboot.before(bytes));
  }

  private void crash(SketchSpec<?> spec, boolean snapshots) throws IOException {
    List<byte[]> moments = new ArrayList<>();
    try (SketchStore store = open(snapshots)) {
      Sketch sketch = store.openOrCreate("x", spec);
      Samples.add(sketch, 0, FLUSHED);
      store.checkpoint();
      store.flush();
      for (int step = 0; step < 4; step++) {
        moments.add(Files.readAllBytes(live()));
        Samples.add(sketch, FLUSHED + 3000L * step, FLUSHED + 3000L * step + 1000);
      }
    }
    SplittableRandom random = new SplittableRandom(1);
    // A growing file's new length is made durable before anything refers to it.
    moments.replaceAll(moment -> Arrays.copyOf(moment, moments.get(3).length));
    byte[] mixed = moments.get(0).clone();
    for (int page = 0; page < mixed.length; page += PAGE) {
      System.arraycopy(
          moments.get(random.nextInt(4)), page, mixed, page, Math.min(PAGE, mixed.length - page));
    }
    reboot(mixed);
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#specs")
  void flushedUpdatesSurviveOrTheFileIsRefusedWithItsRemedy(SketchSpec<?> spec) throws IOException {
    crash(spec, false);
    byte[] before = Files.readAllBytes(live());
    try (SketchStore store = open(false)) {
      if (tears(spec)) {
        assertThatThrownBy(() -> store.openOrCreate("x", spec))
            .isInstanceOf(SketchFormatException.class)
            .hasMessageContaining("restore a snapshot");
        assertThatThrownBy(() -> SketchFile.at(live()).openReadOnly(Sketch.class))
            .hasMessageContaining("torn");
        assertThat(Files.readAllBytes(live())).isEqualTo(before);
        assertThat(store.delete("x")).isTrue();
      } else {
        assertThat(Samples.holds(store.openOrCreate("x", spec), FLUSHED)).isTrue();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#specs")
  void withASnapshotEveryStructureComesBack(SketchSpec<?> spec) throws IOException {
    crash(spec, true);
    byte[] crashed = Files.readAllBytes(live());
    Race.run(
        3,
        thread -> {
          try (SketchStore store = open(true)) {
            Sketch sketch = store.openOrCreate("x", spec);
            assertThat(Samples.holds(sketch, FLUSHED)).isTrue();
            assertThat(sketch.snapshotTime().isPresent()).isEqualTo(tears(spec));
            assertThat(sketch.isLive()).isTrue();
          }
        });
    List<String> setAside =
        Directories.names(live().getParent()).stream()
            .filter(name -> name.startsWith("x.sketch.torn-"))
            .toList();
    assertThat(setAside).hasSize(tears(spec) ? 1 : 0);
    for (String name : setAside) {
      byte[] kept = Files.readAllBytes(live().resolveSibling(name));
      assertThat(
              Arrays.mismatch(kept, BOOT_OFFSET, kept.length, crashed, BOOT_OFFSET, crashed.length))
          .isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @MethodSource("io.shmsketch.crash.Samples#specs")
  void aCleanCloseThenARebootOrACopyJustOpens(SketchSpec<?> spec) throws IOException {
    try (SketchStore store = open(false)) {
      Samples.add(store.openOrCreate("x", spec), 0, FLUSHED);
    }
    reboot(Files.readAllBytes(live()));
    try (SketchStore store = open(false)) {
      Sketch sketch = store.openOrCreate("x", spec);
      assertThat(Samples.holds(sketch, FLUSHED)).isTrue();
      assertThat(sketch.health()).isEqualTo(Health.OK);
    }
  }

  @Test
  void heavyHittersKeepTheirCountsButStopClaimingCompleteness() throws IOException {
    crash(HeavyHitters.spec(0.01), false);
    for (int opening = 0; opening < 2; opening++) {
      try (SketchStore store = open(false)) {
        HeavyHitters sketch = store.open("x", HeavyHitters.class);
        assertThat(sketch.heavyHitters().complete()).isFalse();
        assertThat(sketch.health().advice()).contains("crashed");
      }
    }
  }

  @Test
  void thePlainCopyOfALiveFileDoesNotImport() throws IOException {
    try (SketchStore store = open(false)) {
      store.openOrCreate("x", CuckooFilter.spec(100)).add(1);
      byte[] copy = Files.readAllBytes(live());
      assertThatThrownBy(() -> Sketch.fromBytes(copy, Sketch.class)).hasMessageContaining("torn");
    }
  }
}
