package io.shmsketch.quantile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.window.WindowLayout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/**
 * Sketches of release 2 have no counter for values under the range, and a buffer cannot gain one.
 */
class FirstLayoutTest {
  private static final ValueRange RANGE = ValueRange.signed(1, 1000);
  private static final QuantileLayout FIRST = new QuantileLayout(0.01, RANGE, 1);

  @Test
  void plain() throws IOException {
    check(Spec.of(FIRST), QuantileSketch.spec(0.01, RANGE));
  }

  @Test
  void windowed() throws IOException {
    Duration day = Duration.ofDays(1);
    WindowLayout window = WindowLayout.of(day, 7, FIRST.counters());
    check(
        Spec.of(new WindowedQuantileLayout(window, FIRST)),
        WindowedQuantileSketch.spec(0.01, day, 7, RANGE));
  }

  private static <T extends DistributionSketch> void check(SketchSpec<T> old, SketchSpec<T> spec)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) old.sizeInBytes());
    old.format(buffer).record(1000);
    T inBuffer = spec.attach(buffer);
    inBuffer.record(-1000);
    assertThatIllegalArgumentException().isThrownBy(() -> inBuffer.record(0.5));

    T copy = Sketch.fromBytes(inBuffer.toByteArray(), spec.type().handleClass());
    copy.record(0.5);
    assertThat(copy.quantiles(0, 0.5, 1)).containsExactly(-1000, 0, 1000);
    copy.merge(inBuffer);
    assertThat(copy.count()).isEqualTo(5);
    assertThat(copy.countUnderRange()).isOne();
    inBuffer.merge(copy);
    assertThat(inBuffer.distribution().buckets())
        .extracting(Distribution.Bucket::count)
        .containsExactly(3L, 1L, 3L);
  }
}
