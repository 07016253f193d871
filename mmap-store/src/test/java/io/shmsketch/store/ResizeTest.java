package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.PutRule;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.internal.mapping.Grace;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Handles go on working while their sketch moves from file to file. */
class ResizeTest {
  private static final SketchSpec<SkipListSet> SPEC = SkipListSet.spec(100, 8);

  @TempDir Path directory;
  private SketchStore store;

  @BeforeEach
  void openStore() throws IOException {
    store = SketchStore.open(directory);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  private SketchFile file() {
    return SketchFile.at(store.pathOf("x"));
  }

  /** Closes the files that handles have left, as the store would after a minute. */
  private static void endGraces() {
    while (Grace.cutShort()) {
      LockSupport.parkNanos(10_000_000);
    }
    Grace.cutShort();
  }

  /** Repeats an update while the sketch is resized again and again. Returns how often. */
  private long duringResizes(int capacity, int resizes, LongConsumer update) {
    AtomicLong updates = new AtomicLong();
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        2,
        thread -> {
          try {
            for (; thread == 0 && !done.get(); updates.incrementAndGet()) {
              update.accept(updates.get());
            }
            for (int resize = 0; thread == 1 && resize < resizes; resize++) {
              for (long seen = updates.get(); updates.get() == seen && !done.get(); ) {
                LockSupport.parkNanos(100_000);
              }
              file().resize(capacity + resize % 2 * 1000L);
            }
          } finally {
            done.set(true);
          }
        });
    return updates.get();
  }

  @Test
  void writersReadersAndCursorsFollowEvenAfterTheOldFilesAreClosed() throws IOException {
    SkipListSet set = store.openOrCreate("x", SPEC);
    LongStream.range(0, 100).forEach(member -> set.put(member, (double) member));
    try (SkipListSet reader = file().openReadOnly(SkipListSet.class)) {
      Cursor cursor = reader.cursor().byRank(0, 1000);
      assertThat(cursor.next()).isTrue();

      store.resize("x", 200);
      store.compact("x");
      store.resize("x", 300);
      endGraces();
      LongStream.range(100, 300).forEach(member -> set.put(member, (double) member));

      for (long member = 1; member < 300; member++) {
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.current().memberAsLong()).isEqualTo(member);
      }
      for (SkipListSet handle : List.of(set, reader)) {
        assertThat(handle.isLive()).isTrue();
        assertThat(handle.spec().parameters()).containsEntry("capacity", 300L);
        assertThat(handle.sizeInBytes()).isEqualTo(Files.size(store.pathOf("x")));
        assertThat(Sketch.fromBytes(handle.toByteArray(), SkipListSet.class).size()).isEqualTo(300);
        handle.verify();
        handle.preTouch();
        handle.flush();
      }
      assertThat(Allocations.of(() -> set.increment(1, reader.score(2)))).isZero();
    }
    store.checkpoint();
    assertThat(store.openOrCreate("x", SPEC)).isSameAs(set);
    set.close();
    set.put(1, 1);
    set.close();
    assertThatThrownBy(() -> set.score(1)).hasMessageContaining("closed");
  }

  @Test
  void aHandleDoesNotFollowOtherContent() throws IOException {
    SkipListSet set = store.openOrCreate("x", SPEC);
    set.put("old", 1);
    // By another path, so that the handle is not told of each step, as in another process.
    Path link = Files.createSymbolicLink(directory.resolve("link"), directory);
    SketchFile.at(link.resolve("x.sketch")).resize(200);
    SketchFile.at(link.resolve("x.sketch")).reset();
    assertThat(set.isLive()).isFalse();
    assertThat(set.score("old")).isOne();
    assertThatThrownBy(() -> set.put("new", 1)).isInstanceOf(SketchRetiredException.class);
    assertThat(store.open("x", SkipListSet.class).size()).isZero();
  }

  @Test
  void aHandleFollowsAFileThatWasMovedJustBefore() throws IOException {
    SkipListSet set = store.openOrCreate("x", SPEC);
    SketchFile.at(Files.move(store.pathOf("x"), store.pathOf("y"))).resize(200);
    set.put("a", 1);
    store.openOrCreate("z", SPEC);
    SketchFile.at(store.pathOf("y")).moveTo(SketchFile.at(store.pathOf("z")));
    store.resize("z", 300);
    set.put("b", 2);
    assertThat(store.list()).containsExactly("z");
    assertThat(store.open("z", SkipListSet.class).size()).isEqualTo(2);
  }

  @Test
  void soItDoesWhileTheMappingThatBuiltTheFileIsLeftOver() throws IOException {
    for (int i = 0; i < 12; i++) {
      SketchFile.at(store.pathOf("x" + i)).replace(SPEC, built -> {});
      SkipListSet set = store.open("x" + i, SkipListSet.class);
      SketchFile.at(Files.move(store.pathOf("x" + i), store.pathOf("y" + i))).resize(200);
      assertThat(set.put("a", 1)).isTrue();
    }
  }

  @Test
  void aSortedSetCanBeGivenLongerMembers() throws IOException {
    SkipListSet set = store.openOrCreate("x", SPEC);
    set.put("short", 1);
    file().resize(100, 32);
    file().resize(200, 16);
    set.put("longer than sixteen bytes", 2);
    assertThat(List.of(set.capacity(), set.spec().maxKeyBytes())).containsExactly(200, 32);
    assertThat(store.openOrCreate("x", SPEC).rank("short")).isZero();
  }

  @Test
  void aSingleWriterResizesItsOwnSketchAndNoOtherThreadMay() throws IOException {
    StreamSummary summary = store.openOrCreate("x", StreamSummary.spec(10).singleWriter());
    summary.add(1);
    Race.run(
        1, other -> assertThatThrownBy(() -> store.compact("x")).hasMessageContaining("writer"));
    store.resize("x", 20);
    summary.add(1);
    assertThat(summary.estimate(1)).isEqualTo(2);
    assertThat(summary.spec().parameters()).containsEntry("capacity", 20L);
    assertThatThrownBy(() -> file().open(Sketch.class)).hasMessageContaining("and has one");
  }

  @Test
  void aResizeThatCannotWorkChangesNothing() throws IOException {
    store.openOrCreate("filter", BloomFilter.spec(10, 0.1));
    assertThatThrownBy(() -> store.resize("filter", 5000))
        .hasMessageContaining("put it in place with replace");
    SkipListSet set = store.openOrCreate("x", SPEC);
    LongStream.range(0, 50).forEach(member -> set.put(member, 0));
    assertThatThrownBy(() -> store.resize("x", 49)).isInstanceOf(SketchFullException.class);
    assertThatThrownBy(() -> store.resize("x", 1L << 39))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(set.put(50, 0)).isTrue();
    assertThat(set.capacity()).isEqualTo(100);
  }

  /** A table reads its clock in the middle of an update, so the clock can play the resizer. */
  @Test
  void aClockViewFollowsEvenInTheMiddleOfAnUpdate() throws IOException {
    ExactSet set = store.openOrCreate("x", ExactSet.spec(10, Duration.ofSeconds(1)).onEventTime());
    AtomicLong time = new AtomicLong();
    ExactSet view =
        set.withClock(
            () -> {
              if (time.compareAndSet(0, 5000)) {
                assertThatCode(() -> store.resize("x", 20)).doesNotThrowAnyException();
              }
              return time.get();
            });
    assertThat(view.add(1)).isTrue();
    store.compact("x");
    endGraces();
    assertThat(List.of(set.contains(1), view.contains(1))).containsOnly(true);
    time.addAndGet(2000);
    assertThat(view.add(1)).isTrue();
    set.withClock(time::get).close();
    assertThat(List.of(set.isLive(), view.isLive())).containsOnly(false);
  }

  @Test
  void singleUpdatesLandOnce() throws IOException {
    SkipListSet set = store.openOrCreate("x", SPEC);
    long increments =
        duringResizes(
            100,
            Effort.of(20, 300),
            before -> assertThat(set.increment(7, 1)).isEqualTo(before + 1.0));
    assertThat(set.score(7)).isEqualTo((double) increments);
  }

  @Test
  void checkpointsGoOn() throws IOException {
    store.close();
    store = SketchStore.openWithSnapshots(directory, directory.resolve("saved"));
    SkipListSet set = store.openOrCreate("x", SPEC);
    long checkpoints =
        duringResizes(
            100,
            Effort.of(10, 200),
            before -> {
              set.increment(7, 1);
              assertThatCode(store::checkpoint).doesNotThrowAnyException();
            });
    store.restore("x");
    assertThat(store.open("x", SkipListSet.class).score(7)).isEqualTo((double) checkpoints);
  }

  /** The batch is summed in two parts, and one key recurs all through it. */
  @Test
  void aSummaryCountsEveryKeyOfABatchOrAMergeOnce() throws IOException {
    int size = 40_000;
    long[] keys = LongStream.range(0, size).map(i -> i % 10 == 0 ? 0 : i).toArray();
    StreamSummary summary = store.openOrCreate("x", StreamSummary.spec(size, 8));
    long batches = duringResizes(size, Effort.of(1, 5), batch -> summary.addAll(keys));

    StreamSummary source = StreamSummary.spec(size, 8).allocateDirect();
    source.addAll(keys);
    long rounds = batches + duringResizes(size, 1, merge -> summary.merge(source));
    assertThat(summary.total()).isEqualTo(rounds * size);
    assertThat(LongStream.of(keys).filter(key -> key != 0).map(summary::estimate).distinct())
        .containsExactly(rounds);
  }

  @Test
  void aSortedSetTakesEveryPutOfABatchOnce() throws IOException {
    long[] members = LongStream.range(0, 10_000).toArray();
    double[] scores = new double[members.length];
    SkipListSet set = store.openOrCreate("x", SkipListSet.spec(members.length, 8));
    long batches =
        duringResizes(
            members.length,
            Effort.of(2, 10),
            batch -> {
              Arrays.fill(scores, (double) batch);
              assertThat(set.putAll(members, scores, PutRule.IF_GREATER)).isEqualTo(members.length);
            });
    assertThat(set.count(batches - 1.0, (double) batches)).isEqualTo(members.length);
  }
}
