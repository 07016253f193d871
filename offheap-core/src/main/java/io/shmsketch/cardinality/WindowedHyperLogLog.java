package io.shmsketch.cardinality;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.hll.RegisterSink;
import io.shmsketch.internal.kernel.hll.WindowedRegisters;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Window;
import java.time.Duration;
import org.agrona.concurrent.EpochClock;

/**
 * A HyperLogLog of the keys seen lately. A key counts for a whole window after its last add, and is
 * gone one slice later. There is no background thread and no pause.
 */
public final class WindowedHyperLogLog extends DistinctCounter {

  private final Attachment attachment;
  private final WindowedHyperLogLogLayout layout;
  private final Window window;

  WindowedHyperLogLog(Attachment attachment, WindowedHyperLogLogLayout layout, EpochClock clock) {
    super(attachment, layout.precision());
    this.attachment = attachment;
    this.layout = layout;
    this.window = new Window(memory, body, layout.window(), clock);
  }

  /**
   * As {@link HyperLogLog#spec}, over a window of at least a second, in 1 to 63 slices. More slices
   * make expiry sharper, and take proportionally more space.
   */
  public static SketchSpec<WindowedHyperLogLog> spec(int precision, Duration window, int slices) {
    return Spec.of(WindowedHyperLogLogLayout.of(window, slices, precision));
  }

  /**
   * Returns a view that reads {@code clock}, not the system's. Closing either closes both. The
   * clock may be in the past, as in a replay. While it is more than a slice ahead of the system
   * clock, calls throw {@link IllegalStateException} and change nothing.
   */
  public WindowedHyperLogLog withClock(EpochClock clock) {
    return new WindowedHyperLogLog(attachment, layout, clock);
  }

  @Override
  public Health health() {
    return Windows.health(window);
  }

  @Override
  void addHash(long hash) {
    WindowedRegisters.add(window, precision, hash, window.nowUnordered());
  }

  @Override
  void addGroup(long[] hashes, int size) {
    long epoch = window.now();
    for (int i = 0; i < size; i++) {
      WindowedRegisters.add(window, precision, hashes[i], epoch);
    }
  }

  @Override
  void readInto(RegisterSink sink) {
    WindowedRegisters.readInto(window, precision, sink, window.now());
  }
}
