package io.shmsketch.internal.kernel.summary;

import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Held;
import io.shmsketch.internal.kernel.summary.SpaceSaving.Totals;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.NodeScan;
import io.shmsketch.internal.txn.Engine;
import java.io.IOException;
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
  /** A copy holds this many keys at a time, which take 4 MB at most. */
  private static final int KEYS_PER_COPY = 4000;

  private static final Engine.Operation<SpaceSaving> SHIFT =
      (tx, summary, weight, shift) -> {
        summary.shift(tx, weight, shift);
        return 0;
      };

  private final SpaceSaving source;
  private final SpaceSaving target;
  private final KeyView view = new KeyView();
  private int mergedKeys;
  private long mergedWeight;

  private SummaryCopies(SpaceSaving source, SpaceSaving target) {
    this.source = source;
    this.target = target;
  }

  /** Fills an empty summary, of any capacity. A smaller one gets the keys with the most weight. */
  public static void copy(SpaceSaving source, SpaceSaving target) {
    new SummaryCopies(source, target).copy();
  }

  /** Adds a summary of the same shape to the target. */
  public static void merge(SpaceSaving source, SpaceSaving target) {
    new SummaryCopies(source, target).merge();
  }

  private void copy() {
    List<Held> keys = new ArrayList<>();
    NodeScan.run(
        source.list(),
        source::read,
        some -> {
          keys.addAll(some);
          if (keys.size() >= KEYS_PER_COPY) {
            putAll(keys, null);
            keys.clear();
          }
        });
    putAll(keys, source.totals());
  }

  /**
   * Writes keys, and then the totals if they are given. A key that left and came back during the
   * scan is met twice, and its later counts win.
   */
  private void putAll(List<Held> keys, @Nullable Totals totals) {
    Engine.Step step =
        (tx, i) -> {
          if (i < keys.size()) {
            Held held = keys.get(i);
            target.put(tx, viewOf(held), held.count(), held.certain());
          } else if (totals != null) {
            target.takeOver(tx, totals);
          }
          return 0;
        };
    target.list().batch(0, keys.size() + 1, step);
  }

  /**
   * Adds what each key has above the source's floor, and then shifts the whole target by that
   * floor. Both must use the same floor, or the target's counts would add up to more than its
   * total. So every key is read before the first is added.
   */
  private void merge() {
    try (KeySpool keys = new KeySpool()) {
      NodeScan.run(source.list(), source::read, keys::addAll);
      Totals totals = source.totals();
      keys.drainTo(portion -> addAll(portion, totals.floor()));
      long rest = Math.max(0, totals.total() - mergedWeight);
      target
          .list()
          .engine()
          .update(SHIFT, target, rest, Counts.plus(totals.floor(), totals.shift()));
    } catch (SketchRetiredException e) {
      throw e.after(mergedKeys);
    } catch (IOException e) {
      throw KeySpool.failure(e);
    }
  }

  private void addAll(List<Held> keys, long floor) {
    Engine.Step step =
        (tx, i) -> {
          Held held = keys.get(i);
          long weight = Math.max(0, held.count() - floor);
          target.add(tx, viewOf(held), weight, held.certain());
          return weight;
        };
    mergedWeight =
        Counts.plus(mergedWeight, Counts.clamp(target.list().batch(0, keys.size(), step)));
    mergedKeys += keys.size();
  }

  private KeyView viewOf(Held held) {
    return view.setStored(held.key(), held.key().length, source.list().hasher());
  }
}
