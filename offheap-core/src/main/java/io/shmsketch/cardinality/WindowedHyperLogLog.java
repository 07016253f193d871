package io.shmsketch.cardinality;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.kernel.hll.RegisterSink;
import io.shmsketch.internal.kernel.hll.WindowedRegisters;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock;
import java.time.Duration;
import org.agrona.concurrent.EpochClock;

/**
 * A HyperLogLog of the keys seen lately. A key counts for a whole window after its last add, and is
 * gone one slice later. There is no background thread and no pause.
 */
public final class WindowedHyperLogLog extends DistinctCounter implements Mergeable {

  private final Attachment attachment;
  private final WindowedHyperLogLogLayout layout;
  private final Window window;
  private final PastSlices past;

  WindowedHyperLogLog(Attachment attachment, WindowedHyperLogLogLayout layout) {
    this(attachment, layout, Windows.pastOf(attachment, layout.window()));
  }

  private WindowedHyperLogLog(
      Attachment attachment, WindowedHyperLogLogLayout layout, PastSlices past) {
    super(attachment, layout.precision());
    this.attachment = attachment;
    this.layout = layout;
    this.window = Windows.attach(attachment, body, layout.window());
    this.past = past;
  }

  /**
   * As {@link HyperLogLog#spec}, over a window of at least a second, in 1 to 63 slices. More slices
   * make expiry sharper, and take proportionally more space.
   */
  public static SketchSpec<WindowedHyperLogLog> spec(int precision, Duration window, int slices) {
    return Spec.of(WindowedHyperLogLogLayout.of(window, slices, precision));
  }

  @Override
  public WindowedHyperLogLog withClock(EpochClock clock) {
    return new WindowedHyperLogLog(attachment.withClock(clock), layout, past);
  }

  /** {@inheritDoc} Each key keeps its age, so it expires here when it does there. */
  @Override
  public void merge(Sketch other) {
    WindowedHyperLogLog source = beforeMerge(other, WindowedHyperLogLog.class);
    mergeHere(
        source,
        (WindowedHyperLogLog to, WindowedHyperLogLog from) ->
            WindowedRegisters.merge(to.window, from.window));
  }

  @Override
  public Health health() {
    return atHere(false, (WindowedHyperLogLog now) -> now.window.health());
  }

  @Override
  protected WindowClock window() {
    return window;
  }

  @Override
  protected Handle viewOf(Handle newest) {
    return ((WindowedHyperLogLog) newest).withClock(attachment.clock());
  }

  @Override
  boolean addHash(long hash) {
    try {
      WindowedHyperLogLog now = here(true);
      return WindowedRegisters.add(now.window, precision, hash, now.window.forUpdateUnordered());
    } catch (Lease.Lost moved) {
      return addHash(hash);
    }
  }

  @Override
  void addGroup(long[] hashes, int size) {
    try {
      WindowedHyperLogLog now = here(true);
      long epoch = now.window.forUpdate();
      for (int i = 0; i < size; i++) {
        WindowedRegisters.add(now.window, precision, hashes[i], epoch);
      }
    } catch (Lease.Lost moved) {
      addGroup(hashes, size);
    }
  }

  @Override
  void readInto(RegisterSink sink) {
    WindowedHyperLogLog now = here(false);
    WindowedRegisters.readInto(now.window, past, precision, sink);
  }
}
