package io.shmsketch.internal.window;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeySink;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.WindowedCountMinSketch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a handle remembers of a window's past never shows in its answers. */
class PastSlicesTest {
  private static final int KEYS = 50;

  private long now = 1_000_000;

  static List<SketchSpec<?>> specs() {
    Duration window = Duration.ofSeconds(3);
    return List.of(
        WindowedCountMinSketch.spec(0.05, 0.01, window, 3), WindowedHyperLogLog.spec(6, window, 3));
  }

  private static List<Long> answersOf(Sketch sketch) {
    return sketch instanceof WindowedCountMinSketch counts
        ? LongStream.range(0, KEYS).map(counts::estimate).boxed().toList()
        : List.of(((WindowedHyperLogLog) sketch).estimate());
  }

  private static void add(Sketch sketch, long... keys) {
    ((KeySink) sketch).addAll(keys);
  }

  @ParameterizedTest
  @MethodSource("specs")
  void anOldHandleAnswersAsANewOneDoes(SketchSpec<?> spec) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) spec.sizeInBytes());
    Sketch writer = spec.format(buffer).withClock(() -> now);
    Sketch reader = spec.attach(buffer.asReadOnlyBuffer()).withClock(() -> now);
    Sketch other = spec.allocateDirect().withClock(() -> now);
    SplittableRandom random = new SplittableRandom(1);
    for (int step = 0; step < 3000; step++) {
      long key = random.nextInt(KEYS);
      switch (random.nextInt(6)) {
        case 0 -> now += random.nextInt(1500);
        case 1 -> add(other, key);
        case 2 -> ((Mergeable) writer).merge(other);
        case 3 -> addLate(writer, reader, key);
        default -> add(writer, key);
      }
      assertThat(answersOf(reader)).isEqualTo(answersOf(spec.attach(buffer).withClock(() -> now)));
    }
  }

  /** Just after this add has read the time, the slice ends, and the reader looks at the next. */
  private void addLate(Sketch writer, Sketch reader, long key) {
    add(writer, 0);
    long then = now;
    Sketch late =
        writer.withClock(
            () -> {
              now = then + 1000;
              add(writer, 0);
              answersOf(reader);
              return then;
            });
    if (late instanceof WindowedCountMinSketch counts) {
      counts.add(key);
    } else {
      ((WindowedHyperLogLog) late).add(key);
    }
  }
}
