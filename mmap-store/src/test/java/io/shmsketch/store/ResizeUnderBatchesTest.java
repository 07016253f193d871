package io.shmsketch.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.ordered.PutRule;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer that resumes each interrupted batch at {@code applied()} applies every key once. */
class ResizeUnderBatchesTest {
  private static final int KEYS = 40_000;
  private static final int RESIZES = 4;

  @TempDir Path directory;

  private final AtomicLong batches = new AtomicLong();

  /** Repeats a batch while the sketch is resized again and again, and returns the last sketch. */
  private <T extends Sketch> T race(
      SketchSpec<T> spec, Class<T> type, long[] keys, BiConsumer<T, long[]> update)
      throws IOException {
    SketchFile file = SketchFile.at(directory.resolve("resized.sketch"));
    file.openOrCreate(spec).close();
    AtomicBoolean done = new AtomicBoolean();
    Race.run(
        2,
        thread -> {
          for (int applied = 0; thread == 0 && (!done.get() || applied > 0); ) {
            try (T sketch = file.open(type)) {
              do {
                update.accept(sketch, Arrays.copyOfRange(keys, applied, keys.length));
                applied = 0;
                batches.incrementAndGet();
              } while (!done.get());
            } catch (SketchRetiredException e) {
              applied += e.applied();
            }
          }
          try {
            for (int resize = 1; thread == 1 && resize <= RESIZES; resize++) {
              Thread.sleep(20L * resize); // This lets the writer get into a batch.
              file.resize(KEYS + resize % 2 * 1000);
            }
          } finally {
            done.set(true);
          }
        });
    return file.open(type);
  }

  /** The batch is summed in two parts, and one key recurs all through it. */
  @Test
  void aSummaryCountsEveryKeyOnce() throws IOException {
    long[] keys = LongStream.range(0, KEYS).map(i -> i % 10 == 0 ? 0 : i).toArray();
    try (StreamSummary summary =
        race(StreamSummary.spec(KEYS, 8), StreamSummary.class, keys, StreamSummary::addAll)) {
      assertThat(summary.total()).isPositive().isEqualTo(batches.get() * KEYS);
      assertThat(LongStream.of(keys).filter(key -> key != 0).map(summary::estimate).distinct())
          .containsExactly(batches.get());
    }
  }

  @Test
  void aSortedSetTakesEveryPutOnce() throws IOException {
    BiConsumer<SkipListSet, long[]> raise =
        (set, members) -> {
          double[] scores = new double[members.length];
          Arrays.fill(scores, batches.doubleValue());
          assertThat(set.putAll(members, scores, PutRule.IF_GREATER)).isEqualTo(members.length);
        };
    long[] keys = LongStream.range(0, KEYS).toArray();
    try (SkipListSet set = race(SkipListSet.spec(KEYS, 8), SkipListSet.class, keys, raise)) {
      assertThat(set.count(batches.doubleValue() - 1, batches.doubleValue())).isEqualTo(KEYS);
    }
  }
}
