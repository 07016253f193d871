package io.shmsketch.frequency;

import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts integers, and answers how many fall in a range, their ranks and their quantiles. A count
 * is never under the truth, and 99 times in 100 is over by at most {@code epsilon} times the total.
 *
 * <p>A key here is a {@code long}, or the 8 little-endian bytes of one in any buffer. Text, other
 * lengths, and values outside the spec's range are refused.
 */
public final class RangeCounter extends FrequencySketch implements Mergeable {
  /*
   * A value's position is its distance above the least value. Each level counts positions with more
   * low bits dropped, so a range is a few nodes of each level, as in a segment tree. The coarsest
   * level is always exact, which makes the total and the full range exact too.
   */

  private final RangeCounterLayout layout;
  private final long minValue;
  private final int step;
  private final int hashedLevels;
  private final Counters[] levels; // an exact level uses only the base

  RangeCounter(Attachment attachment, RangeCounterLayout layout) {
    super(attachment);
    this.layout = layout;
    this.minValue = layout.minValue();
    this.step = layout.step();
    this.levels = new Counters[layout.levels()];
    Arrays.setAll(levels, level -> new Counters(memory, layout.offset(level), layout.grid()));
    this.hashedLevels =
        (int) IntStream.range(0, levels.length).filter(l -> !layout.isExact(l)).count();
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
    return minValue;
  }

  /** Returns the greatest value that fits. */
  public long maxValue() {
    return ~minValue;
  }

  @Override
  public void add(long value, long weight) {
    Checks.weight(weight);
    requireFits(value);
    beforeUpdate();
    long position = value - minValue;
    if (Memory.dwarfsCache(memory.size())) {
      for (int level = 0; level < hashedLevels; level++) {
        levels[level].prefetch(hasher.hash(position >>> (level * step)));
      }
    }
    // The total first, so that it caps any count.
    for (int level = levels.length - 1; level >= 0; level--) {
      long node = position >>> (level * step);
      if (level < hashedLevels) {
        levels[level].addPrefetched(hasher.hash(node), weight);
      } else {
        CounterWords.add(memory, levels[level].base() + node * Long.BYTES, weight);
      }
    }
  }

  @Override
  public void add(CharSequence key, long weight) {
    throw notANumber();
  }

  @Override
  public <S> void add(S key, long offset, long length, KeyAccess<S> access, long weight) {
    add(KeyView.of(key, offset, length, access, maxKeyBytes).asLong(), weight);
  }

  @Override
  public long estimate(long value) {
    return countInclusive(value, value);
  }

  @Override
  public long estimate(CharSequence key) {
    throw notANumber();
  }

  @Override
  public <S> long estimate(S key, long offset, long length, KeyAccess<S> access) {
    return estimate(KeyView.of(key, offset, length, access, maxKeyBytes).asLong());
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
    memory.requireOpen();
    if (first > last || first > maxValue() || last < minValue) {
      return 0;
    }
    long sum = sum(Math.max(first, minValue) - minValue, Math.min(last, maxValue()) - minValue);
    return first == last ? sum : Math.min(sum, total());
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
    long wanted = Math.max(1, Math.min(total, Counts.share(q, total)));
    long low = minValue;
    long high = maxValue();
    while (low < high) {
      long middle = low + ((high - low) >>> 1);
      if (sum(0, middle - minValue) >= wanted) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  @Override
  public long total() {
    int top = levels.length - 1;
    return CounterWords.sum(memory, levels[top].base(), layout.cells(top));
  }

  @Override
  public long errorBound() {
    return hashedLevels == 0 ? 0 : Counts.share(layout.epsilon(), total());
  }

  @Override
  public Statistics statistics() {
    return statistics(CounterWords.fill(memory, Header.BYTES, layout.cells(0)));
  }

  @Override
  public void merge(Sketch other) {
    Memory source = beforeMerge(other, RangeCounter.class).memory;
    CounterWords.addAll(
        memory, Header.BYTES, source, Header.BYTES, layout.bodyBytes() / Long.BYTES);
  }

  @Override
  void addBatch(KeyGroups groups, long @Nullable [] weights) {
    for (int i = groups.start(); i < groups.end(); i++) {
      requireFits(groups.longKey(i));
    }
    while (groups.next()) {
      for (int i = groups.start(); i < groups.start() + groups.size(); i++) {
        add(groups.longKey(i), weightAt(weights, i));
      }
    }
  }

  @Override
  void estimateGroup(KeyGroups group, long[] estimates) {
    for (int i = group.start(); i < group.start() + group.size(); i++) {
      estimates[i] = estimate(group.longKey(i));
    }
  }

  /** Sums the positions from {@code low} to {@code high}, which are unsigned and both included. */
  private long sum(long low, long high) {
    long siblings = (1L << step) - 1;
    long sum = 0;
    for (int level = 0; ; level++, low >>>= step, high >>>= step) {
      boolean top = level == levels.length - 1;
      while (top || (low & siblings) != 0) {
        sum = Counts.plus(sum, node(level, low));
        if (low++ == high) {
          return sum;
        }
      }
      while ((high & siblings) != siblings) {
        sum = Counts.plus(sum, node(level, high));
        if (high-- == low) {
          return sum;
        }
      }
    }
  }

  private long node(int level, long node) {
    return level < hashedLevels
        ? levels[level].estimate(hasher.hash(node))
        : CounterWords.read(memory, levels[level].base() + node * Long.BYTES);
  }

  private void requireFits(long value) {
    Checks.inRange("a value", value, minValue, maxValue());
  }

  private static IllegalArgumentException notANumber() {
    return new IllegalArgumentException("a range counter counts longs, not text");
  }
}
