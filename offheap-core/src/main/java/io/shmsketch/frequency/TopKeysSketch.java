package io.shmsketch.frequency;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A frequency sketch that also keeps the bytes of its most frequent keys. A key longer than the
 * spec's limit is refused before anything changes.
 */
public abstract class TopKeysSketch extends FrequencySketch implements Mergeable {
  TopKeysSketch(Attachment attachment) {
    super(attachment);
  }

  @Override
  public void add(long key, long weight) {
    addOne(hasher.view(key), weight);
  }

  @Override
  public final void add(CharSequence key, long weight) {
    addOne(hasher.view(key), weight);
  }

  @Override
  public final void add(Key key, long weight) {
    addOne(hasher.view(key), weight);
  }

  @Override
  public final <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight) {
    addOne(hasher.view(key, offset, length, access), weight);
  }

  @Override
  public final long estimate(long key) {
    return estimateOne(hasher.view(key));
  }

  @Override
  public final long estimate(CharSequence key) {
    return estimateOne(hasher.view(key));
  }

  @Override
  public final long estimate(Key key) {
    return estimateOne(hasher.view(key));
  }

  @Override
  public final <S> long estimate(S key, long offset, long length, KeyAccess<S> access) {
    return estimateOne(hasher.view(key, offset, length, access));
  }

  /**
   * Reports up to {@code k} keys with the highest estimates. The report's threshold is the most
   * that a key which the sketch does not track can have, so a {@linkplain TopKeys#certain certain}
   * key stands out from all of those. The report is complete if it lists {@code k} keys, or all
   * that there are, and no key left out can be heavier than any that is listed. Of the keys that
   * tie for the last place, any may be the ones listed.
   */
  public final TopKeys top(int k) {
    Checks.inRange("k", k, 1, Integer.MAX_VALUE);
    Ranking.Result found = rank(k, false);
    long weakest =
        found.keys().size() < k
            ? 0
            : found.keys().stream().mapToLong(HeldKey::lower).min().orElseThrow();
    return report(found, found.maxOmitted() <= weakest, found.floor());
  }

  /**
   * Reports the keys whose estimate is above the share of the total that the spec promises to
   * track, which is the report's threshold. If it is complete, it lists every key whose true count
   * is above that share, so no key left out is as heavy as a {@linkplain TopKeys#certain certain}
   * one.
   */
  public final TopKeys heavyHitters() {
    Ranking.Result found = rank(Integer.MAX_VALUE, true);
    return report(found, found.maxOmitted() <= found.threshold(), found.threshold());
  }

  private static TopKeys report(Ranking.Result found, boolean complete, long threshold) {
    List<KeyCount> entries = found.keys().stream().map(KeyCount::new).toList();
    return new TopKeys(entries, found.total(), complete, threshold, found.maxOmitted());
  }

  private void addOne(KeyView key, long weight) {
    try (key) {
      Checks.weight(weight);
      TopKeysSketch now = forUpdate();
      now.addKey(key, weight);
    }
  }

  private long estimateOne(KeyView key) {
    try (key) {
      return estimateKey(key);
    }
  }

  /** Sums the weights first, since the streams that have heavy keys repeat them. */
  @Override
  final void addBatch(KeyGroups groups, long @Nullable [] weights) {
    int applied = 0;
    try (Tally tally = Tally.borrow()) {
      tally.start(groups.end() - groups.start());
      while (groups.next()) {
        for (int i = 0; i < groups.size(); i++) {
          int index = groups.start() + i;
          tally.add(groups, index, groups.hashes()[i], weightAt(weights, index));
        }
        boolean last = groups.start() + groups.size() == groups.end();
        if (last || tally.size() > Tally.MAX_KEYS - HashGroup.MAX_SIZE) {
          addTally(tally, groups);
          tally.clear();
          applied = groups.done() + groups.size();
        }
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, applied);
    }
  }

  abstract void addKey(KeyView key, long weight);

  /**
   * Adds all of a tally or none of it. A tally mixes the keys of its part of the batch, so if only
   * some of it went in, no count of applied keys could tell the caller where to go on.
   */
  abstract void addTally(Tally tally, KeyGroups keys);

  abstract long estimateKey(KeyView key);

  /** Finds the {@code most} highest keys, and if asked, only those above the spec's share. */
  abstract Ranking.Result rank(int most, boolean heavyOnly);
}
