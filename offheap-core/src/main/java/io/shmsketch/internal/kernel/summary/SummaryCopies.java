package io.shmsketch.internal.kernel.summary;

import io.shmsketch.SketchRetiredException;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.summary.Summary.Held;
import io.shmsketch.internal.kernel.summary.Summary.Totals;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import java.io.IOException;

/** Copies and merges summaries of any size in a bounded heap, while the source's writers go on. */
public final class SummaryCopies {
  private final Summary source;
  private final SpaceSaving target;
  private final KeyHasher hasher;
  private final KeyView view = new KeyView();
  private int mergedKeys;
  private long mergedWeight;

  /** Prepares one copy or merge. The hasher is the target's. */
  public SummaryCopies(Summary source, SpaceSaving target, KeyHasher hasher) {
    this.source = source;
    this.target = target;
    this.hasher = hasher;
  }

  /**
   * Fills an empty summary, of any capacity. A smaller one gets the keys with the most weight. A
   * key that left and came back during the scan is met twice, and its later counts win.
   */
  public void copy() {
    source.scan(count -> true, held -> target.put(viewOf(held), held.count(), held.certain()));
    Totals totals = source.totals();
    target.shift(totals.total(), totals.shift());
    target.raiseFloor(totals.floor());
  }

  /**
   * Adds what each key has above the source's floor, and then shifts the whole target by that
   * floor. Both must use the same floor, or the target's counts would add up to more than its
   * total. So every key is read before the first is added.
   */
  public void merge() {
    try (KeySpool keys = new KeySpool()) {
      source.scan(count -> true, keys::add);
      Totals totals = source.totals();
      keys.drainTo(held -> add(held, Math.max(0, held.count() - totals.floor())));
      target.shift(Math.max(0, totals.total() - mergedWeight), totals.shifted(totals.floor()));
    } catch (SketchRetiredException e) {
      throw e.after(mergedKeys);
    } catch (IOException e) {
      throw KeySpool.failure(e);
    }
  }

  private void add(Held held, long weight) {
    target.add(viewOf(held), weight, Math.max(weight, held.certain()));
    mergedWeight = Counts.plus(mergedWeight, weight);
    mergedKeys++;
  }

  private KeyView viewOf(Held held) {
    return view.setStored(held.key(), held.key().length, hasher);
  }
}
