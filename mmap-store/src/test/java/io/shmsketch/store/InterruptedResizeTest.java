package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Another process begins a resize, and is stopped or killed while the file is frozen. */
class InterruptedResizeTest {
  private static final int MEMBERS = 20_000;
  private static final int CAPACITY = 2 * MEMBERS;

  @TempDir Path directory;
  private SketchStore store;
  private SkipListSet set;

  @BeforeEach
  void fill() throws IOException {
    store = SketchStore.open(directory);
    set = store.openOrCreate("x", SkipListSet.spec(CAPACITY, 8));
    set.putAll(LongStream.range(0, MEMBERS).toArray(), new double[MEMBERS]);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  private boolean isFrozen() {
    return Claims.isFreeze(StatusWords.get(SketchCopies.memoryOf(set), StatusWords.CLAIM));
  }

  /** Returns a resizer that has been stopped in the middle of its copy, past member 0. */
  private ChildJvm stoppedResizer(int capacity) throws IOException {
    for (long delay = 50_000_000; ; delay /= 2) {
      ChildJvm resizer = ChildJvm.start(Resizer.class, store.pathOf("x"), capacity);
      while (!isFrozen() && set.capacity() != capacity) {
        LockSupport.parkNanos(100_000);
      }
      LockSupport.parkNanos(delay);
      resizer.stop();
      if (isFrozen()) {
        return resizer;
      }
      resizer.close(); // It was too quick.
      store.resize("x", CAPACITY);
    }
  }

  /** Spares a test the wait for the pulse to grow old. */
  private void stopPulse() {
    StatusWords.set(SketchCopies.memoryOf(set), StatusWords.PULSE, 0);
  }

  @Test
  void aKilledResizeIsWithdrawnByOneOfTheThreadsThatWait() throws IOException {
    stoppedResizer(CAPACITY + 1).close();
    assertThat(set.size()).isEqualTo(MEMBERS);
    assertThat(set.isLive()).isTrue();
    assertThat(isFrozen()).isTrue();

    List<Thread> writers =
        Stream.generate(() -> new Thread(() -> set.increment(0, 1))).limit(100).toList();
    do { // One thread polls, and the others sleep until it wakes them.
      StatusWords.set(SketchCopies.memoryOf(set), StatusWords.PULSE, System.currentTimeMillis());
      writers.stream()
          .filter(t -> t.getState() == Thread.State.NEW)
          .limit(5)
          .forEach(Thread::start);
      assumeTrue(isFrozen(), "this thread was too slow to keep the pulse going");
      LockSupport.parkNanos(1_000_000);
    } while (writers.stream().filter(t -> t.getState() == Thread.State.WAITING).count() < 99);
    assertThat(set.score(0)).isZero();

    Race.run(writers.size(), i -> writers.get(i).join());
    assertThat(set.score(0)).isEqualTo(100);
    assertThat(set.capacity()).isEqualTo(CAPACITY);
    assertThat(Directories.names(directory)).noneMatch(name -> name.endsWith(".tmp"));
  }

  @Test
  void aStoppedResizerThatWakesStartsAgainAndLosesNothing() throws IOException {
    try (ChildJvm resizer = stoppedResizer(CAPACITY + 1)) {
      stopPulse();
      LongStream.range(0, MEMBERS).forEach(member -> set.increment(member, 1));
      resizer.resume();
      assertThat(resizer.finish()).isEmpty();
    }
    assertThat(set.capacity()).isEqualTo(CAPACITY + 1);
    assertThat(set.count(1, 2)).isEqualTo(MEMBERS);
    assertThat(Directories.names(directory)).containsExactly("x.sketch");
  }

  @Test
  @Tag("slow")
  void aShrinkThatTheSetHasOutgrownMeanwhileLeavesItWritable() throws IOException {
    try (ChildJvm resizer = stoppedResizer(MEMBERS)) {
      stopPulse();
      set.put(-1, 0);
      resizer.resume();
      assertThat(resizer.finish()).isEqualTo("full");
    }
    assertThat(isFrozen()).isFalse();
    assertThat(set.capacity()).isEqualTo(CAPACITY);
  }

  static final class Resizer {
    public static void main(String[] args) throws IOException {
      try {
        SketchFile.at(Path.of(args[0])).resize(Long.parseLong(args[1]));
      } catch (SketchFullException e) {
        System.out.println("full");
      }
    }
  }
}
