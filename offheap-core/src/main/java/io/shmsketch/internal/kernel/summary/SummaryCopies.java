package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Held;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Totals;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.txn.Engine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies and merges summaries of any size in a bounded heap, while the source's writers go on.
 *
 * <p>A scan misses a key that is evicted before the scan reaches it. Evicting a key raises the
 * floor to its count, so the source's totals are read after its keys, and then cover whatever was
 * missed.
 */
public final class SummaryCopies {
  /** The source's keys are held in portions of about this many bytes. */
  private static final int PORTION_BYTES = 4 << 20;

  private static final int OVERHEAD_PER_KEY = 64;

  private final SpaceSaving source;
  private final SpaceSaving target;
  private final KeyView view = new KeyView();
  private final List<Held> portion = new ArrayList<>();
  private long merged;

  private SummaryCopies(SpaceSaving source, SpaceSaving target) {
    this.source = source;
    this.target = target;
  }

  /** Fills an empty summary of the same shape. */
  public static void copy(SpaceSaving source, SpaceSaving target) {
    new SummaryCopies(source, target).copy();
  }

  /** Adds a summary of the same shape to the target. */
  public static void merge(SpaceSaving source, SpaceSaving target) {
    new SummaryCopies(source, target).merge();
  }

  private void copy() {
    scan(() -> putPortion(null));
    putPortion(source.totals());
  }

  /** Reads the source's keys, and leaves the last portion for the caller. */
  private void scan(Runnable takeFullPortion) {
    int most = PORTION_BYTES / (source.list().layout().maxKeyBytes() + OVERHEAD_PER_KEY);
    NodeScan.run(
        source.list(),
        source::read,
        keys -> {
          portion.addAll(keys);
          if (portion.size() >= most) {
            takeFullPortion.run();
            portion.clear();
          }
        });
  }

  /**
   * Writes the portion, and then the totals if they are given. A key that left and came back during
   * the scan is met twice, and its later counts win.
   */
  private void putPortion(@Nullable Totals totals) {
    Engine.Step step =
        (tx, i) -> {
          if (i < portion.size()) {
            Held held = portion.get(i);
            target.put(tx, viewOf(held), held.count(), held.certain());
          } else if (totals != null) {
            target.setTotals(tx, totals);
          }
          return 0;
        };
    target.list().batch(0, portion.size() + 1, step);
  }

  /**
   * Adds what each key has above the source's floor, and then shifts the whole target by that
   * floor. If the floor rises between portions, the earlier ones are overestimated by the rise,
   * which their lower bounds and the target's floor still reflect.
   */
  private void merge() {
    scan(() -> addPortion(source.totals().floor()));
    Totals totals = source.totals();
    // A summary that is merged into itself has the earlier portions in its total already.
    long total = totals.total() - (source.equals(target) ? merged : 0);
    addPortion(totals.floor());
    target
        .list()
        .engine()
        .update(
            (tx, summary, weight, shift) -> {
              summary.shift(tx, weight, shift);
              return 0;
            },
            target,
            Math.max(0, total - merged),
            Counts.plus(totals.floor(), totals.shift()));
  }

  private void addPortion(long floor) {
    long added =
        target
            .list()
            .batch(
                0,
                portion.size(),
                (tx, i) -> {
                  Held held = portion.get(i);
                  long weight = Math.max(0, held.count() - floor);
                  target.add(tx, viewOf(held), weight, held.certain());
                  return weight;
                });
    merged = Counts.plus(merged, Counts.clamp(added));
  }

  private KeyView viewOf(Held held) {
    return view.setStored(held.key(), held.key().length, source.list().hasher());
  }
}
