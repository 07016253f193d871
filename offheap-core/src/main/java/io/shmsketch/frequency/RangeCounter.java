package io.shmsketch.frequency;

import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.range.RangeCounts;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import org.jspecify.annotations.Nullable;

/**
 * Counts integers, and answers how many fall in a range, their ranks and their quantiles. A count
 * is never under the truth, and 99 times in 100 is over by at most {@code epsilon} times the total.
 *
 * <p>A key here is a {@code long}, or the 8 little-endian bytes of one in any buffer. Text, other
 * lengths, and values outside the spec's range are refused.
 */
public final class RangeCounter extends FrequencySketch implements Mergeable {
  private final RangeCounterLayout layout;
  private final RangeCounts counts;

  RangeCounter(Attachment attachment, RangeCounterLayout layout) {
    super(attachment);
    this.layout = layout;
    this.counts = new RangeCounts(memory, body, layout.shape(), hasher);
  }

  /**
   * Returns the spec of a counter for values from -2^{@code bits} to 2^{@code bits} - 1, so that
   * signed and unsigned integers of that width both fit. With 63 or 64 bits, any {@code long} does.
   */
  public static SketchSpec<RangeCounter> spec(int bits, double epsilon) {
    return spec(bits, epsilon, RangeCounterLayout.DEFAULT_FAN_OUT);
  }

  /**
   * As {@link #spec(int, double)}, with a fan-out other than 16. A lower one has more levels, so
   * slower adds. A higher one takes more space, and has slower range counts.
   */
  public static SketchSpec<RangeCounter> spec(int bits, double epsilon, int fanOut) {
    return Spec.of(RangeCounterLayout.sized(bits, epsilon, fanOut));
  }

  /** Returns the least value that fits. */
  public long minValue() {
    return counts.minValue();
  }

  /** Returns the greatest value that fits. */
  public long maxValue() {
    return counts.maxValue();
  }

  @Override
  public void add(long value, long weight) {
    Checks.weight(weight);
    requireFits(value);
    beforeUpdate();
    counts.add(value, weight);
  }

  @Override
  public void add(CharSequence key, long weight) {
    add(valueOf(hasher.view(key)), weight);
  }

  @Override
  public void add(Key key, long weight) {
    add(valueOf(hasher.view(key)), weight);
  }

  @Override
  public <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight) {
    add(valueOf(hasher.view(key, offset, length, access)), weight);
  }

  @Override
  public long estimate(long value) {
    return countInclusive(value, value);
  }

  @Override
  public long estimate(CharSequence key) {
    return estimate(valueOf(hasher.view(key)));
  }

  @Override
  public long estimate(Key key) {
    return estimate(valueOf(hasher.view(key)));
  }

  @Override
  public <S> long estimate(S key, long offset, long length, KeyAccess<S> access) {
    return estimate(valueOf(hasher.view(key, offset, length, access)));
  }

  /** Estimates the weight of the values from {@code from} up to but not including {@code to}. */
  public long count(long from, long to) {
    if (from > to) {
      throw new IllegalArgumentException("from " + from + " is above to " + to);
    }
    return from == to ? 0 : countInclusive(from, to - 1);
  }

  /** Estimates the weight of the values from {@code first} to {@code last}, both included. */
  public long countInclusive(long first, long last) {
    return counts.countInclusive(first, last);
  }

  /** Estimates the weight of the values below {@code value}. */
  public long rank(long value) {
    return count(Long.MIN_VALUE, value);
  }

  /**
   * Returns a value at or below which a share {@code q} of the weight lies. Its true rank is never
   * higher than that, and lower by at most {@link #errorBound}.
   *
   * @throws IllegalStateException if nothing has been counted
   */
  public long quantile(double q) {
    if (!(q >= 0 && q <= 1)) {
      throw new IllegalArgumentException("q must be from 0 to 1, not " + q);
    }
    long total = total();
    if (total == 0) {
      throw new IllegalStateException("nothing has been counted, so there are no quantiles");
    }
    long rank = Math.min(total, Counts.share(q, total));
    if (q < 1 && (double) (rank - 1) / (double) total >= q) {
      rank--; // The product was rounded past a whole number, as for 0.07 of 100.
    }
    return counts.valueAtRank(Math.max(1, rank));
  }

  @Override
  public long total() {
    return counts.total();
  }

  @Override
  public long errorBound() {
    return layout.shape().isExact(0) ? 0 : Counts.share(layout.epsilon(), total());
  }

  @Override
  public Statistics statistics() {
    return statistics(counts.fill());
  }

  @Override
  public void merge(Sketch other) {
    counts.merge(beforeMerge(other, RangeCounter.class).counts);
  }

  @Override
  void addBatch(KeyGroups groups, long @Nullable [] weights) {
    for (int i = groups.start(); i < groups.end(); i++) {
      requireFits(groups.longKey(i));
    }
    int i = groups.start();
    try {
      for (; i < groups.end(); i++) {
        add(groups.longKey(i), weightAt(weights, i));
      }
    } catch (RuntimeException e) {
      throw Batches.stopped(e, i - groups.start());
    }
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    for (int i = group.start(); i < group.start() + group.size(); i++) {
      estimates[i] = estimate(group.longKey(i));
    }
  }

  private void requireFits(long value) {
    Checks.inRange("a value", value, minValue(), maxValue());
  }

  private static long valueOf(KeyView key) {
    try (key) {
      return key.asLong();
    }
  }
}
