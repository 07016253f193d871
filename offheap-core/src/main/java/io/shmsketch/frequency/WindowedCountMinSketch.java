package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.countmin.WindowedCounters;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Handle;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Lease;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import org.agrona.concurrent.EpochClock;

/**
 * A Count-Min sketch of recent adds. An add counts for a whole window, and is gone one slice later.
 * There is no background thread and no pause.
 *
 * <p>A counter holds up to 2^32 - 2 per slice. Past that it reads as {@link Long#MAX_VALUE} until
 * the slice expires, so that an estimate is still never under the truth.
 */
public final class WindowedCountMinSketch extends HashedCounter implements Mergeable {

  private final Attachment attachment;
  private final WindowedCountMinLayout layout;
  private final WindowedCounters counters;

  WindowedCountMinSketch(Attachment attachment, WindowedCountMinLayout layout) {
    this(attachment, layout, Windows.pastOf(attachment, layout.window()));
  }

  private WindowedCountMinSketch(
      Attachment attachment, WindowedCountMinLayout layout, PastSlices past) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.counters =
        new WindowedCounters(
            Windows.attach(attachment, body, layout.window()), layout.grid(), past);
  }

  /**
   * As {@link CountMinSketch#spec}, where the total is that of the window. The window is at least a
   * second, in 1 to 63 slices. More slices make expiry sharper, and take proportionally more space
   * and query time.
   */
  public static SketchSpec<WindowedCountMinSketch> spec(
      double epsilon, double delta, Duration window, int slices) {
    Grid grid = Grid.forAccuracy(epsilon, delta);
    return Spec.of(new WindowedCountMinLayout(WindowLayout.of(window, slices, grid.cells()), grid));
  }

  @Override
  public WindowedCountMinSketch withClock(EpochClock clock) {
    return new WindowedCountMinSketch(attachment.withClock(clock), layout, counters.past());
  }

  /** {@inheritDoc} Only the window counts. Reads one row. */
  @Override
  public long total() {
    try {
      WindowedCountMinSketch now = here(false);
      return now.counters.total(now.window().forQuery());
    } catch (Lease.Lost moved) {
      return total();
    }
  }

  @Override
  public long errorBound() {
    return Counts.share(layout.grid().epsilon(), total());
  }

  /** {@inheritDoc} Each add keeps its age, so it expires here when it does there. */
  @Override
  public void merge(Sketch other) {
    WindowedCountMinSketch source = beforeMerge(other, WindowedCountMinSketch.class);
    mergeHere(
        source,
        (WindowedCountMinSketch to, WindowedCountMinSketch from) ->
            to.counters.merge(from.counters));
  }

  @Override
  public Statistics statistics() {
    long used =
        atHere(
            false,
            (WindowedCountMinSketch now) ->
                now.counters.firstRow(now.window().forQuery()).filter(count -> count != 0).count());
    return statistics((double) used / (double) layout.grid().width());
  }

  @Override
  public Health health() {
    return atHere(
        false,
        (WindowedCountMinSketch now) ->
            now.counters.seemsToHaveLostCount() ? LOST_COUNT : now.window().health());
  }

  @Override
  protected WindowClock window() {
    return counters.window();
  }

  @Override
  protected Handle viewOf(Handle newest) {
    return ((WindowedCountMinSketch) newest).withClock(attachment.clock());
  }

  @Override
  void addHash(long hash, long weight) {
    try {
      WindowedCountMinSketch now = here(true);
      now.counters.add(hash, weight);
    } catch (Lease.Lost moved) {
      addHash(hash, weight);
    }
  }

  @Override
  long estimateHash(long hash) {
    try {
      WindowedCountMinSketch now = here(false);
      return now.counters.estimate(hash);
    } catch (Lease.Lost moved) {
      return estimateHash(hash);
    }
  }

  @Override
  long estimateInOrder(long hash) {
    try {
      WindowedCountMinSketch now = here(false);
      return now.counters.estimatePrefetched(hash);
    } catch (Lease.Lost moved) {
      return estimateHash(hash);
    }
  }

  @Override
  void prefetch(KeyGroups group) {
    try {
      WindowedCountMinSketch now = here(true);
      now.counters.beginGroup(group);
    } catch (Lease.Lost moved) {
      prefetch(group);
    }
  }

  @Override
  void addPrefetched(long hash, long weight) {
    try {
      WindowedCountMinSketch now = here(true);
      now.counters.addPrefetched(hash, weight);
    } catch (Lease.Lost moved) {
      addHash(hash, weight);
    }
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    try {
      WindowedCountMinSketch now = here(false);
      now.counters.estimateGroup(group, estimates);
    } catch (Lease.Lost moved) {
      estimateGroup(group, estimates);
    }
  }
}
