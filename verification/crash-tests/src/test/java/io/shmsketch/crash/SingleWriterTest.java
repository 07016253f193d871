package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Race;
import io.shmsketch.testkit.Rendezvous;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sketches that one thread updates without atomics, while anybody reads them. */
class SingleWriterTest {
  private static final SketchSpec<CountMinSketch> SPEC =
      CountMinSketch.specOfSize(16, 2).singleWriter();
  private static final int KEYS = 4000;

  @TempDir Path directory;

  static Stream<SketchSpec<?>> specs() {
    return Samples.specs(KEYS).stream().map(SketchSpec::singleWriter);
  }

  @ParameterizedTest
  @MethodSource("specs")
  void otherThreadsReadAndCopyItWhileItIsWritten(SketchSpec<?> spec) throws IOException {
    // The clock runs, so readers move windows and tables on beside the writer.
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

  @Test
  void aSecondThreadIsRefusedUntilTheFirstHandsOverOrEnds() {
    CountMinSketch sketch = SPEC.allocateDirect();
    sketch.add(1);
    Race.run(
        1, thread -> assertThatThrownBy(() -> sketch.add(1)).hasMessageContaining("releaseWriter"));
    sketch.releaseWriter();
    Thread second = new Thread(() -> sketch.add(1));
    second.start();
    while (second.isAlive()) {
      Thread.onSpinWait();
    }
    sketch.add(1);
    assertThat(sketch.total()).isEqualTo(3);
    assertThat(Allocations.of(() -> sketch.add(1))).isZero();
  }

  @Test
  void threadsThatRaceForTheSeatLoseNoUpdate() {
    CountMinSketch sketch = SPEC.allocateDirect();
    AtomicLong acknowledged = new AtomicLong();
    Race.run(
        2,
        thread -> {
          for (int round = 0; round < 20_000; round++) {
            try {
              for (int i = 0; i < 50; i++, acknowledged.incrementAndGet()) {
                sketch.add(1);
              }
            } catch (IllegalStateException taken) {
              // The other thread has the seat.
            }
            sketch.releaseWriter();
          }
        });
    assertThat(sketch.total()).isEqualTo(acknowledged.get());
  }

  @Test
  void ofTwoThreadsThatReachForAFreeSeatTogetherOneGetsIt() {
    int rounds = 10_000;
    CountMinSketch sketch = SPEC.allocateDirect();
    Rendezvous rendezvous = new Rendezvous();
    AtomicLong seated = new AtomicLong();
    Race.run(
        2,
        thread -> {
          for (int round = 0; round < rounds; round++) {
            rendezvous.meet();
            if (catchThrowable(() -> sketch.add(1)) == null) {
              seated.incrementAndGet();
            }
            rendezvous.meet();
            sketch.releaseWriter();
          }
        });
    assertThat(seated).hasValue(rounds);
    assertThat(sketch.total()).isEqualTo(rounds);
  }

  @Test
  void aSecondProcessIsRefusedHoweverOftenTheStoreOpensTheFile() throws IOException {
    try (SketchStore store = SketchStore.openWithSnapshots(directory, directory.resolve("saved"))) {
      CountMinSketch sketch = store.openOrCreate("x", SPEC);
      store.checkpoint();
      store.snapshot("x", directory.resolve("copy"));
      SketchFile file = SketchFile.at(store.pathOf("x"));
      file.openReadOnly(Sketch.class).close();
      assertThatThrownBy(() -> file.open(Sketch.class)).hasMessageContaining("single writer");
      assertThatThrownBy(() -> store.openOrCreate("x", CountMinSketch.specOfSize(16, 2)))
          .hasMessageContaining("single-writer");
      try (ChildJvm second = ChildJvm.start(Writer.class, directory, "x")) {
        assertThat(second.readLine()).contains("single writer, and has one");
      }
      sketch.add(1);
    }
  }

  @Test
  void aWriterWhoseLockWasDroppedIsStoppedByItsSuccessor() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      CountMinSketch sketch = store.openOrCreate("x", SPEC);
      Files.readAllBytes(store.pathOf("x")); // POSIX drops the lock when this closes the file.
      try (ChildJvm second = ChildJvm.start(Writer.class, directory, "x")) {
        second.expect("ready");
        assertThatThrownBy(() -> sketch.add(1)).hasMessageContaining("another has opened it");
      }
    }
  }

  @Test
  void killedWritersLoseNothingAndEachSuccessorOpensAtOnce() throws IOException {
    try (FaultRun run = FaultRun.ofSingleWriter(FaultRun.workloadNames())) {
      assertThat(run.run(4, 1).reads()).isPositive();
    }
  }

  /** Opens a sketch for writing, and says whether it could. */
  static final class Writer {
    public static void main(String[] args) {
      try (SketchStore store = SketchStore.open(Path.of(args[0]))) {
        store.open(args[1], Sketch.class);
        System.out.println("ready");
        ChildJvm.awaitGo();
      } catch (IOException refused) {
        System.out.println(refused.getMessage());
      }
    }
  }
}
