package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Handles that several components share, and followers of a name that is being replaced. */
class SharedHandlesTest {
  private static final SketchSpec<CountMinSketch> SPEC = CountMinSketch.specOfSize(16, 2);

  @TempDir Path directory;

  @Test
  void aHandleStaysOpenUntilEachOfItsUsersHasClosedIt() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      CountMinSketch mine = store.openOrCreate("x", SPEC);
      try (CountMinSketch theirs = store.open("x", CountMinSketch.class)) {
        theirs.add(1);
      }
      store.follow("x", Sketch.class).close();
      store.snapshot("x", directory.resolve("copy"));
      mine.add(1);
      mine.close();
      assertThatThrownBy(() -> mine.add(1)).hasMessageContaining("closed");
      assertThat(store.open("x", CountMinSketch.class).total()).isEqualTo(2);
    }
  }

  @Test
  void aFollowingWriterIsNeverRefusedAndEachUpdateLandsOnce() throws IOException {
    try (SketchStore store = SketchStore.open(directory)) {
      List<CountMinSketch> generations = new ArrayList<>(List.of(store.openOrCreate("x", SPEC)));
      Follower<CountMinSketch> follower = store.follow("x", CountMinSketch.class);
      AtomicBoolean done = new AtomicBoolean();
      AtomicLong updates = new AtomicLong();
      Race.run(
          2,
          thread -> {
            for (; thread == 0 && !done.get(); updates.incrementAndGet()) {
              follower.update(1, CountMinSketch::add);
              follower.update("a", CountMinSketch::add);
            }
            while (thread == 1 && !done.getAndSet(generations.size() >= Effort.of(25, 100))) {
              store.replace("x", SPEC, empty -> {});
              generations.add(store.open("x", CountMinSketch.class));
            }
          });
      assertThat(generations.stream().mapToLong(CountMinSketch::total).sum())
          .isEqualTo(2 * updates.get());
    }
  }

  @Test
  void aFollowersUpdatesMakeNoGarbage() throws IOException {
    SketchFile file = SketchFile.at(directory.resolve("x"));
    file.openOrCreate(BloomFilter.spec(100, 0.01)).close();
    try (Follower<BloomFilter> follower = file.follow(BloomFilter.class)) {
      assertThat(follower.test(7, BloomFilter::add)).isTrue();
      assertThat(Allocations.of(() -> follower.test(7, BloomFilter::add))).isZero();
      assertThat(Allocations.of(() -> follower.test("a", BloomFilter::add))).isZero();
    }
  }

  @Test
  void aRetiredGrowingFilterAnswersFromLayersThatItHadNotMapped() throws IOException {
    SketchFile file = SketchFile.at(directory.resolve("x"));
    try (GrowingBloomFilter writer = file.openOrCreate(GrowingBloomFilter.spec(10, 1e-6));
        GrowingBloomFilter reader = file.openReadOnly(GrowingBloomFilter.class)) {
      Longs.add(writer, 0, 1000);
      file.delete();
      assertThat(Longs.holds(reader, 1000)).isTrue();
    }
  }
}
