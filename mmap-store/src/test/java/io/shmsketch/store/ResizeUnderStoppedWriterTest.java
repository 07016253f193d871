package io.shmsketch.store;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A writer is stopped in the middle of an update, and wakes when its file has been rebuilt. The
 * update must be in the new file once, whichever file it was made in.
 */
class ResizeUnderStoppedWriterTest {
  private static final int ACKNOWLEDGED = 0;

  /** A type that can be resized, as a counter. */
  @SuppressWarnings(
      "ImmutableEnumChecker") // Specs are immutable, and the functions capture nothing.
  enum Counter {
    SORTED_SET(SkipListSet.spec(10), sketch -> (long) ((SkipListSet) sketch).increment(7, 1)),
    COUNTERS(CounterMap.spec(10), sketch -> ((CounterMap) sketch).addAndGet(7, 1)),
    STREAM_SUMMARY(
        StreamSummary.spec(10),
        sketch -> {
          ((StreamSummary) sketch).add(7);
          return ((StreamSummary) sketch).estimate(7);
        });

    final SketchSpec<?> spec;
    final ToLongFunction<Sketch> incrementAndGet;

    Counter(SketchSpec<?> spec, ToLongFunction<Sketch> incrementAndGet) {
      this.spec = spec;
      this.incrementAndGet = incrementAndGet;
    }
  }

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(Counter.class)
  void everyUpdateLandsOnce(Counter counter) throws IOException {
    SharedLongs shared = new SharedLongs(directory.resolve("shared"));
    SketchFile file = SketchFile.at(directory.resolve("x"));
    file.openOrCreate(counter.spec).close();
    try (ChildJvm writer = ChildJvm.start(List.of("-Xint"), Writer.class, counter, directory)) {
      for (int round = 0; round < Effort.of(15, 200); round++) {
        for (long seen = shared.get(ACKNOWLEDGED); shared.get(ACKNOWLEDGED) < seen + 3; ) {
          writer.requireAlive();
          LockSupport.parkNanos(50_000);
        }
        writer.stop();
        file.resize(10 + round % 2);
        writer.resume();
      }
    }
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      Counter counter = Counter.valueOf(args[0]);
      SharedLongs shared = new SharedLongs(Path.of(args[1], "shared"));
      Sketch sketch = SketchFile.at(Path.of(args[1], "x")).open(Sketch.class);
      for (long count = 1; counter.incrementAndGet.applyAsLong(sketch) == count; count++) {
        shared.set(ACKNOWLEDGED, count);
      }
      System.out.println("an update was lost or repeated");
    }
  }
}
