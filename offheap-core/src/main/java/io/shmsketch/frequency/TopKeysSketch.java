package io.shmsketch.frequency;

import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A frequency sketch that also keeps the bytes of its most frequent keys. A key longer than the
 * spec's limit is refused before anything changes.
 */
public abstract class TopKeysSketch extends FrequencySketch implements Mergeable {

  /**
   * The keys held.
   *
   * @param floor no key that is not held has a higher count
   */
  record Scan(List<KeyCount> entries, long total, long floor) {}

  TopKeysSketch(Attachment attachment) {
    super(attachment);
  }

  @Override
  public void add(long key, long weight) {
    addOne(KeyView.of(key, maxKeyBytes), weight);
  }

  @Override
  public final void add(CharSequence key, long weight) {
    addOne(KeyView.of(key, maxKeyBytes), weight);
  }

  @Override
  public final <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight) {
    addOne(KeyView.of(key, offset, length, access, maxKeyBytes), weight);
  }

  @Override
  public final long estimate(long key) {
    return estimateKey(KeyView.of(key, maxKeyBytes));
  }

  @Override
  public final long estimate(CharSequence key) {
    return estimateKey(KeyView.of(key, maxKeyBytes));
  }

  @Override
  public final <S> long estimate(S key, long offset, long length, KeyAccess<S> access) {
    return estimateKey(KeyView.of(key, offset, length, access, maxKeyBytes));
  }

  /**
   * Reports up to {@code k} keys with the highest estimates. It is complete if no key left out can
   * have a true count above the last estimate listed.
   */
  public final TopKeys top(int k) {
    Checks.inRange("k", k, 1, Integer.MAX_VALUE);
    Scan scan = scan(k, false);
    PriorityQueue<KeyCount> kept = new PriorityQueue<>(KeyCount.HIGHEST_FIRST.reversed());
    for (KeyCount entry : scan.entries()) {
      if (kept.size() < k || KeyCount.HIGHEST_FIRST.compare(entry, kept.element()) < 0) {
        kept.add(entry);
      }
      if (kept.size() > k) {
        kept.remove();
      }
    }
    List<KeyCount> top = kept.stream().sorted(KeyCount.HIGHEST_FIRST).toList();
    long last = top.size() < k ? 0 : top.get(k - 1).count();
    return new TopKeys(top, scan.total(), scan.floor() <= last);
  }

  /**
   * Reports the keys whose estimate is above the share of the total that the spec promises to
   * track. If it is complete, it lists every key whose true count is above that share.
   */
  public final TopKeys heavyHitters() {
    Scan scan = scan(Integer.MAX_VALUE, true);
    long threshold = threshold(scan.total());
    List<KeyCount> heavy =
        scan.entries().stream()
            .filter(e -> e.count() > threshold)
            .sorted(KeyCount.HIGHEST_FIRST)
            .toList();
    return new TopKeys(heavy, scan.total(), scan.floor() <= threshold);
  }

  private void addOne(KeyView key, long weight) {
    Checks.weight(weight);
    beforeUpdate();
    addKey(key, weight);
  }

  /** Sums the weights first, since the streams that have heavy keys repeat them. */
  @Override
  final void addBatch(KeyGroups groups, long @Nullable [] weights) {
    groups.requireKeysWithin(maxKeyBytes);
    Tally tally = Tally.start(groups.end() - groups.start());
    while (groups.next()) {
      for (int i = 0; i < groups.size(); i++) {
        int index = groups.start() + i;
        tally.add(groups, index, groups.hashes()[i], weightAt(weights, index));
      }
      boolean last = groups.start() + groups.size() == groups.end();
      if (last || tally.size() > Tally.MAX_KEYS - HashGroup.MAX_SIZE) {
        addTally(tally, groups);
        tally.clear();
      }
    }
  }

  final KeyView view(byte[] key) {
    return KeyView.of(key, 0, key.length, BufferAccess.INSTANCE, maxKeyBytes);
  }

  abstract void addKey(KeyView key, long weight);

  abstract void addTally(Tally tally, KeyGroups keys);

  abstract long estimateKey(KeyView key);

  /**
   * May leave out the keys below the {@code most} highest, and if asked, those that are not heavy.
   */
  abstract Scan scan(int most, boolean heavyOnly);

  /** Returns the highest count that is not heavy. */
  abstract long threshold(long total);
}
