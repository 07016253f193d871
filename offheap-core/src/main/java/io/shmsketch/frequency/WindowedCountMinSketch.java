package io.shmsketch.frequency;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A Count-Min sketch of recent adds. An add counts for a whole window, and is gone one slice later.
 * There is no background thread and no pause.
 *
 * <p>A counter holds up to 2^32 - 2 per slice. Past that it reads as {@link Long#MAX_VALUE} until
 * the slice expires, so that an estimate is still never under the truth.
 */
public final class WindowedCountMinSketch extends HashedCounter {

  private final Attachment attachment;
  private final WindowedCountMinLayout layout;
  private final Grid grid;
  private final Window window;

  WindowedCountMinSketch(Attachment attachment, WindowedCountMinLayout layout, EpochClock clock) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.grid = layout.grid();
    this.window = new Window(memory, Header.BYTES, layout.window(), clock);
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

  /**
   * Returns a view that reads {@code clock}, not the system's. Closing either closes both. The
   * clock may be in the past, as in a replay. While it is more than a slice ahead of the system
   * clock, calls throw {@link IllegalStateException} and change nothing.
   */
  public WindowedCountMinSketch withClock(EpochClock clock) {
    return new WindowedCountMinSketch(attachment, layout, clock);
  }

  /** {@inheritDoc} Only the window counts. Reads one row. */
  @Override
  public long total() {
    return firstRow().reduce(0, Counts::plus);
  }

  @Override
  public long errorBound() {
    return Counts.share(grid.epsilon(), total());
  }

  @Override
  public Statistics statistics() {
    return statistics(
        (double) firstRow().filter(count -> count != 0).count() / (double) grid.width());
  }

  @Override
  public Health health() {
    return Windows.health(window);
  }

  private LongStream firstRow() {
    long epoch = window.now();
    return LongStream.range(0, grid.width()).map(cell -> count(cell, epoch));
  }

  @Override
  void addHash(long hash, long weight) {
    if (Memory.dwarfsCache(memory.size())) {
      long epoch = window.nowUnordered();
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        window.prefetch(grid.cell(row, rowHash), epoch);
      }
    }
    addTouched(hash, weight);
  }

  private void addTouched(long hash, long weight) {
    long capped = Math.min(weight, Window.MAX_CONTENT);
    long epoch;
    do {
      epoch = window.nowUnordered();
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        window.combine(grid.cell(row, rowHash), epoch, WindowedCountMinSketch::plus, capped);
      }
    } while (window.hasExpired(epoch));
  }

  @Override
  long estimateHash(long hash) {
    lookAhead(hash);
    return least(hash);
  }

  private long least(long hash) {
    while (true) {
      long epoch = window.now();
      long least = Long.MAX_VALUE;
      long rowHash = hash;
      for (int row = 0; row < grid.depth(); row++, rowHash = Grid.nextRow(rowHash)) {
        least = Counts.lower(least, count(grid.cell(row, rowHash), epoch));
      }
      if (!window.movedFrom(epoch)) {
        return least;
      }
    }
  }

  /** The volatile read of the epoch orders the rest. */
  @Override
  long estimateInOrder(long hash) {
    return least(hash);
  }

  /** A ring takes so many instructions that the rows would otherwise miss the cache one by one. */
  private void lookAhead(long hash) {
    if (Memory.dwarfsCache(memory.size())) {
      for (int row = 0; row < grid.depth(); row++, hash = Grid.nextRow(hash)) {
        window.prefetch(grid.cell(row, hash));
      }
    }
  }

  private static long plus(long count, long weight) {
    return Counts.lower(count + weight, Window.MAX_CONTENT);
  }

  private long count(long cell, long epoch) {
    long sum = 0;
    long carries = 0;
    for (int slot = 0; slot < window.ring(); slot++) {
      long count = window.content(cell, slot, epoch);
      sum += count;
      carries |= count + 1;
    }
    return carries > Window.MAX_CONTENT ? Long.MAX_VALUE : sum;
  }

  @Override
  void addBatch(KeyGroups groups, long @Nullable [] weights) {
    while (groups.next()) {
      beforeUpdate();
      grid.prefetch(
          memory,
          Header.BYTES + Window.slotOf(window.now()) * 8L,
          window.ring() * Long.BYTES,
          groups);
      for (int i = 0; i < groups.size(); i++) {
        addTouched(groups.hashes()[i], weightAt(weights, groups.start() + i));
      }
    }
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    int stride = window.ring() * Long.BYTES;
    grid.prefetch(memory, Header.BYTES, stride, group);
    grid.prefetch(memory, Header.BYTES + stride - Long.BYTES, stride, group); // a ring spans lines
    for (int i = 0; i < group.size(); i++) {
      estimates[group.start() + i] = least(group.hashes()[i]);
    }
  }
}
