package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store does with a file, for each type that it applies to. */
class EveryTypeInAFileTest {
  private static final int KEYS = 4000;

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {"mv a b", "cp -r a b", "mkdir b; tar -cC a . | tar -xC b", "rsync -a a/ b"})
  void aClosedSketchOfAnyTypeTravelsWhole(String script) throws Exception {
    assumeTrue(!script.startsWith("rsync") || Files.exists(Path.of("/usr/bin/rsync")));
    try (SketchStore store = SketchStore.open(directory.resolve("a"))) {
      for (SketchSpec<?> spec : Samples.specs()) {
        Samples.add(store.openOrCreate(spec.typeName(), spec), 0, 3000);
      }
    }
    Process shell =
        new ProcessBuilder("sh", "-ec", script).directory(directory.toFile()).inheritIO().start();
    assertThat(shell.waitFor()).isZero();
    assertThat(Directories.names(directory.resolve("b"))).hasSameSizeAs(Samples.specs());
    for (String name : Directories.names(directory.resolve("b"))) {
      Path alone =
          Files.move(directory.resolve("b").resolve(name), directory.resolve("other-" + name));
      try (Sketch sketch = SketchFile.at(alone).open(Sketch.class)) {
        sketch.verify();
        assertThat(Samples.holds(sketch, 3000)).as(name).isTrue();
      }
    }
  }

  static Stream<SketchSpec<?>> resizable() {
    return Samples.specs().stream()
        .filter(spec -> ((Spec<?>) spec).layout().withCapacity(10).isPresent());
  }

  @ParameterizedTest
  @MethodSource("resizable")
  void resizingUnderAWriterLosesNothing(SketchSpec<?> spec) throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      Sketch sketch = store.openOrCreate("x", spec);
      AtomicLong added = new AtomicLong();
      AtomicBoolean done = new AtomicBoolean();
      Race.run(
          2,
          thread -> {
            for (;
                thread == 0 && !done.get() && added.get() < Samples.CAPACITY;
                added.incrementAndGet()) {
              Samples.add(sketch, added.get(), added.get() + 1);
              LockSupport.parkNanos(1000);
            }
            if (thread == 1) {
              store.resize("x", 2 * Samples.CAPACITY);
              store.compact("x");
              done.set(true);
            }
          });
      assertThat(sketch.spec().parameters()).containsEntry("capacity", 2L * Samples.CAPACITY);
      assertThat(Samples.holds(sketch, added.get())).isTrue();
      sketch.verify();
      assertThat(store.openOrCreate("x", spec)).isSameAs(sketch);
    }
  }

  static Stream<SketchSpec<?>> singleWriters() {
    return Samples.specs(KEYS).stream().map(SketchSpec::singleWriter);
  }

  @ParameterizedTest
  @MethodSource("singleWriters")
  void otherThreadsReadAndCopyASingleWriterSketchWhileItIsWritten(SketchSpec<?> spec)
      throws IOException {
    // The clock runs, so the time moves on while others read.
    AtomicLong time = new AtomicLong(1_000_000);
    AtomicLong acknowledged = new AtomicLong();
    try (SketchStore store = SketchStore.open(directory)) {
      Sketch sketch = Samples.onClock(store.openOrCreate("x", spec), () -> time.addAndGet(10_000));
      Race.run(
          2,
          thread -> {
            for (long done = 0; done < KEYS; done = acknowledged.get()) {
              if (thread == 0) {
                Samples.add(sketch, done, done + 20);
                acknowledged.set(done + 20);
                LockSupport.parkNanos(10_000);
              } else {
                assertThat(Samples.holds(sketch, done)).isTrue();
                sketch.preTouch();
                sketch.health();
                Sketch copy = Sketch.fromBytes(sketch.toByteArray(), Sketch.class);
                assertThat(Samples.holds(Samples.onClock(copy, time::get), done)).isTrue();
              }
            }
          });
      store.checkpoint();
      sketch.verify();
      assertThat(sketch.spec().isSingleWriter()).isTrue();
    }
  }
}
