package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import io.shmsketch.testkit.Rendezvous;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sketches that one thread updates without atomics, while anybody reads them. */
class SingleWriterTest {
  private static final SketchSpec<CountMinSketch> SPEC =
      CountMinSketch.specOfSize(16, 2).singleWriter();

  @TempDir Path directory;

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
          for (int round = 0; round < Effort.of(5000, 20_000); round++) {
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
    int rounds = Effort.of(2000, 10_000);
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
      StatusWords.set(SketchCopies.memoryOf(sketch), StatusWords.WRITER, 0); // Only the lock tells.
      assertThat(answerOfAnotherProcess("x")).contains("single writer, and has one");
    }
  }

  @Test
  void aWriterWhoseLockWasDroppedIsNotDisplacedUntilItCloses() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      CountMinSketch sketch = store.openOrCreate("x", SPEC);
      Files.copy(store.pathOf("x"), store.pathOf("copy")); // POSIX drops the lock at this close.
      assertThat(answerOfAnotherProcess("x")).contains("single writer, and has one");
      assertThat(answerOfAnotherProcess("copy")).isEqualTo("ready");
      sketch.add(1);
    }
    assertThat(answerOfAnotherProcess("x")).isEqualTo("ready");
  }

  @Test
  void aWriterThatWasDisplacedAllTheSameIsRefused() {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) SPEC.sizeInBytes());
    CountMinSketch first = SPEC.format(buffer);
    assertThatCode(() -> SPEC.attach(buffer).add(1)).doesNotThrowAnyException();
    assertThatThrownBy(() -> first.add(1)).hasMessageContaining("another has opened it");
  }

  @Test
  void anotherClassLoaderMayReadTheFileAndLeavesTheLockAlone() throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    try (SketchStore store = SketchStore.open(directory);
        URLClassLoader other =
            new URLClassLoader(
                classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      CountMinSketch sketch = store.openOrCreate("x", SPEC);
      sketch.add(1);
      Object answer =
          other
              .loadClass(Neighbour.class.getName())
              .getMethod("visit", Path.class)
              .invoke(null, store.pathOf("x"));
      assertThat(answer.toString()).startsWith("total 1").contains("single writer, and has one");

      // A process in another container cannot see this one, and has only the lock to go by.
      StatusWords.set(SketchCopies.memoryOf(sketch), StatusWords.WRITER, 0);
      assertThat(answerOfAnotherProcess("x")).contains("single writer, and has one");
    }
    assertThat(answerOfAnotherProcess("x")).isEqualTo("ready");
  }

  private String answerOfAnotherProcess(String name) throws IOException {
    try (ChildJvm other = ChildJvm.start(Writer.class, directory, name)) {
      return other.readLine();
    }
  }

  /** Reads a file and tries to write it, with a copy of the library of its own. */
  public static final class Neighbour {
    private Neighbour() {}

    public static String visit(Path file) throws IOException {
      long total;
      try (CountMinSketch reader = SketchFile.at(file).openReadOnly(CountMinSketch.class)) {
        total = reader.total();
      }
      try (Sketch writer = SketchFile.at(file).open(Sketch.class)) {
        return "admitted";
      } catch (IOException refused) {
        return "total " + total + ", " + refused.getMessage();
      }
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
