package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.summary.Summary.Held;
import io.shmsketch.internal.kernel.summary.Summary.Totals;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import java.io.IOException;
import java.util.function.Consumer;

/** Copies and merges summaries of any size in a bounded heap, while the source's writers go on. */
public final class SummaryCopies {
  private final Summary source;
  private final KeyHasher hasher;
  private final KeyView view = new KeyView();
  private int mergedKeys;
  private long mergedWeight;

  /** Prepares one copy or merge. The hasher is the target's. */
  public SummaryCopies(Summary source, KeyHasher hasher) {
    this.source = source;
    this.hasher = hasher;
  }

  /**
   * Fills an empty summary, of any capacity. A smaller one gets the keys with the most weight. A
   * key that left and came back during the scan is met twice, and its later counts win.
   */
  public void copyTo(SpaceSaving target) {
    source.scan(count -> true, held -> target.put(viewOf(held), held.count(), held.certain()));
    Totals totals = source.totals();
    target.shift(totals.total(), totals.shift());
    target.raiseFloor(totals.floor());
  }

  /**
   * Adds what each key has above the source's floor, and then shifts the whole target by that
   * floor. Both must use the same floor, or the target's counts would add up to more than its
   * total. So every key is read before the first is added. Returns the number of keys.
   *
   * @param onTarget makes one update of the target, wherever that is by then
   */
  public int merge(Consumer<Consumer<SpaceSaving>> onTarget) {
    try (KeySpool keys = new KeySpool()) {
      source.scan(count -> true, keys::add);
      Totals totals = source.totals();
      keys.drainTo(held -> onTarget.accept(target -> add(target, held, totals.floor())));
      long rest = Math.max(0, totals.total() - mergedWeight);
      onTarget.accept(target -> target.shift(rest, totals.shifted(totals.floor())));
      return mergedKeys;
    } catch (RuntimeException e) {
      throw Batches.stopped(e, mergedKeys);
    } catch (IOException e) {
      throw KeySpool.failure(e);
    }
  }

  private void add(SpaceSaving target, Held held, long floor) {
    long weight = Math.max(0, held.count() - floor);
    target.add(viewOf(held), weight, Math.max(weight, held.certain()));
    mergedWeight = Counts.plus(mergedWeight, weight);
    mergedKeys++;
  }

  private KeyView viewOf(Held held) {
    return view.setStored(held.key(), held.key().length, hasher);
  }
}
