package io.shmsketch.cli.command.summarize;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.command.summarize.Summary.Frequent;
import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Decimal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What all threads have learned of some keys: those of the input, or of one group. Each thread
 * counts keys in a table of its own, and only what that evicts reaches the estimators. So a
 * frequent key is hashed into them, and parsed as a number, once instead of every time.
 *
 * <p>The estimators are made when a table first evicts, and are sized in proportion to that table.
 */
final class Tally implements KeyCounts.Overflow {
  private static final int MIN_PRECISION = 12;
  private static final int BUCKETS_FOR_EACH_KEY = 4;
  private static final int EXAMPLE_BYTES = 40;

  private final Budget budget;
  private final int firstCapacity;
  private final @Nullable KeyCounts[] tables;

  /**
   * The findings that no thread is adding to. A table borrows one for each burst of evictions.
   * Threads seldom evict from one group at once, so most tallies have just one.
   */
  private final List<Findings> idle = new ArrayList<>();

  private @Nullable HyperLogLog distinct;

  /** Takes the capacity with which each thread's table starts. */
  Tally(Budget budget, int threads, int firstCapacity) {
    this.firstCapacity = firstCapacity;
    this.budget = budget;
    this.tables = new KeyCounts[threads];
  }

  /** Returns the table of a thread, given its number. */
  KeyCounts table(int thread) {
    KeyCounts table = tables[thread];
    if (table == null) {
      table = new KeyCounts(budget, firstCapacity, this);
      tables[thread] = table;
    }
    return table;
  }

  @Override
  public void receive(int capacity, Consumer<KeyCounts.Visitor> burst) {
    Findings findings = borrow(BUCKETS_FOR_EACH_KEY * capacity);
    findings.numbers.expect(capacity / 2);
    burst.accept(findings);
    synchronized (this) {
      idle.add(findings);
    }
  }

  private synchronized Findings borrow(int buckets) {
    if (distinct == null) {
      int precision = Math.max(MIN_PRECISION, Integer.numberOfTrailingZeros(buckets));
      distinct = HyperLogLog.spec(precision).allocateDirect();
    }
    if (idle.isEmpty()) {
      return new Findings(new NumberCounts(budget.seed(), buckets), distinct);
    }
    Findings findings = idle.remove(idle.size() - 1);
    findings.numbers.allow(buckets); // They may have been made for a smaller table.
    return findings;
  }

  /** Sums up, once the threads have finished. This uses the tally up. */
  synchronized Summary summary(int limit) {
    List<KeyCounts> used = new ArrayList<>();
    for (KeyCounts table : tables) {
      if (table != null) {
        used.add(table);
      }
    }
    CombinedCounts sum = new CombinedCounts(used);
    Findings all =
        idle.isEmpty()
            ? new Findings(new NumberCounts(budget.seed(), sum.size()), null)
            : idle.remove(0);
    all.numbers.liftLimit();
    all.numbers.expect(sum.size());
    idle.forEach(all::addAll);
    idle.clear();
    Arrays.fill(tables, null);
    HyperLogLog keys = distinct;
    PriorityQueue<Frequent> top = new PriorityQueue<>();
    sum.forEach(
        (bytes, from, to, count, error) -> {
          all.visit(bytes, from, to, count, error);
          if (count > sum.floor()
              && (top.size() < limit || top.element().losesTo(count + error, bytes, from, to))) {
            top.add(new Frequent(Arrays.copyOfRange(bytes, from, to), count + error, error));
            if (top.size() > limit) {
              top.remove();
            }
          }
        });
    List<Frequent> highestFirst = new ArrayList<>(top);
    highestFirst.sort(Collections.reverseOrder());
    return new Summary(
        all.records,
        keys == null ? sum.size() : Math.max(sum.size(), Math.min(all.records, keys.estimate())),
        keys == null ? 0 : keys.standardError(),
        highestFirst,
        sum.floor(),
        all.numeric(keys == null ? sum : null));
  }

  /** How many keys there were, and which of them were numbers. */
  private static final class Findings implements KeyCounts.Visitor {
    private final Decimal number = new Decimal();
    private final NumberCounts numbers;
    private final @Nullable HyperLogLog distinct;
    private long records;
    private long numberCount;
    private long emptyCount;
    private boolean hasLongNumber;
    private String notANumber = "";

    Findings(NumberCounts numbers, @Nullable HyperLogLog distinct) {
      this.distinct = distinct;
      this.numbers = numbers;
    }

    @Override
    public void visit(byte[] bytes, int from, int to, long count, long error) {
      if (distinct != null) {
        distinct.add(bytes, from, to - from);
      }
      records += count;
      emptyCount += from == to ? count : 0;
      if (number.read(bytes, from, to)) {
        numbers.add(number, count);
        numberCount += count;
        hasLongNumber |= number.isLong();
      } else if (notANumber.isEmpty()) {
        notANumber = Bytes.text(bytes, from, Math.min(to, from + EXAMPLE_BYTES));
      }
    }

    void addAll(Findings other) {
      records += other.records;
      emptyCount += other.emptyCount;
      numberCount += other.numberCount;
      notANumber = notANumber.isEmpty() ? other.notANumber : notANumber;
      if (other.numberCount > 0) {
        numbers.addAll(other.numbers);
      }
    }

    /**
     * A log marks a missing number with a dash or the like, so most keys being numbers is enough.
     *
     * @param exact all the keys, or null if some were evicted
     */
    Summary.@Nullable Numeric numeric(@Nullable CombinedCounts exact) {
      long filled = records - emptyCount;
      if (numberCount <= filled / 2) {
        return null;
      }
      return new Summary.Numeric(
          exact != null && hasLongNumber ? spreadOfLongNumbers(exact) : numbers.spread(),
          numbers.min(),
          numbers.max(),
          exact != null ? 0 : numbers.resolution(),
          filled - numberCount,
          notANumber);
    }

    /** Buckets cannot tell apart numbers that differ only after their nineteenth digit. */
    private Spread spreadOfLongNumbers(CombinedCounts keys) {
      SortedMap<BigDecimal, Long> counts = new TreeMap<>();
      keys.forEach(
          (bytes, from, to, count, error) -> {
            if (number.read(bytes, from, to)) {
              counts.merge(number.value(), count, Long::sum);
            }
          });
      return Spread.of(counts);
    }
  }
}
