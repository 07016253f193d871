package io.shmsketch.cli.command.summarize;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cli.command.summarize.Summary.Frequent;
import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.quantile.ValueRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * What all threads have learned of the input. Each thread counts keys in a table of its own, and
 * only what that evicts reaches the shared sketches. So a frequent key is hashed into them, and
 * parsed as a number, once instead of every time.
 */
final class Tallies {
  private static final int PRECISION = 17;
  private static final int EXAMPLE_BYTES = 40;
  private static final ValueRange NUMBERS = ValueRange.signed(1e-30, 1e30);

  /** Keys come from strangers, who must not be able to choose ones that collide. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final List<Share> shares = new ArrayList<>();

  // Many inputs need neither sketch, and loading their classes would be much of a short run.
  private @Nullable HyperLogLog distinct;
  private @Nullable QuantileSketch numbers;

  /** Returns a table for one more thread. */
  synchronized KeyCounts newTable() {
    Share share = new Share();
    shares.add(share);
    return share.table;
  }

  private synchronized HyperLogLog distinct() {
    distinct = distinct == null ? HyperLogLog.spec(PRECISION).allocateDirect() : distinct;
    return distinct;
  }

  private synchronized QuantileSketch numbers() {
    if (numbers == null) {
      numbers = QuantileSketch.spec(Summary.QUANTILE_ERROR / 2, NUMBERS).allocateDirect();
    }
    return numbers;
  }

  /** Sums up, once the threads have finished. */
  synchronized Summary summary(long records, int limit) {
    KeyCounts sum = KeyCounts.sum(shares.stream().map(share -> share.table).toList());
    boolean exact = sum.floor() == 0;
    Share rest = new Share();
    shares.add(rest);
    PriorityQueue<Frequent> top = new PriorityQueue<>();
    sum.forEach(
        (bytes, from, to, count, error) -> {
          rest.takeNumber(bytes, from, to, count);
          if (!exact) {
            rest.takeKey(bytes, from, to);
          }
          if (count > sum.floor()
              && (top.size() < limit || count + error >= top.element().count())) {
            top.add(new Frequent(Arrays.copyOfRange(bytes, from, to), count + error, error));
            if (top.size() > limit) {
              top.remove();
            }
          }
        });
    List<Frequent> highestFirst = new ArrayList<>();
    while (!top.isEmpty()) {
      highestFirst.add(top.remove());
    }
    Collections.reverse(highestFirst);
    return new Summary(
        records,
        exact ? sum.size() : Math.min(records, distinct().estimate()),
        exact ? 0 : distinct().standardError(),
        highestFirst,
        sum.floor(),
        numeric(records));
  }

  /** A log marks a missing number with a dash or the like, so most keys being numbers is enough. */
  private Summary.@Nullable Numeric numeric(long records) {
    long count = 0;
    long filled = records;
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    String example = "";
    for (Share share : shares) {
      example = example.isEmpty() ? share.notANumber : example;
      count += share.numberCount;
      filled -= share.emptyCount;
      min = Math.min(min, share.min);
      max = Math.max(max, share.max);
    }
    return count > filled / 2
        ? new Summary.Numeric(numbers().distribution(), min, max, filled - count, example)
        : null;
  }

  /** One thread's table, and what it has found among the keys that the table evicted. */
  private final class Share implements KeyCounts.Visitor {
    final KeyCounts table = new KeyCounts(seed, this);
    long numberCount;
    long emptyCount;
    String notANumber = "";
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    private @Nullable HyperLogLog keySketch;
    private @Nullable QuantileSketch numberSketch;

    @Override
    public void visit(byte[] bytes, int from, int to, long count, long error) {
      takeKey(bytes, from, to);
      takeNumber(bytes, from, to, count);
    }

    void takeKey(byte[] bytes, int from, int to) {
      if (keySketch == null) {
        keySketch = distinct();
      }
      keySketch.add(bytes, from, to - from);
    }

    void takeNumber(byte[] bytes, int from, int to, long count) {
      emptyCount += from == to ? count : 0;
      double value = Numbers.plainReal(bytes, from, to);
      if (NUMBERS.contains(value)) {
        if (numberSketch == null) {
          numberSketch = numbers();
        }
        numberSketch.record(value, count);
        numberCount += count;
        min = Math.min(min, value);
        max = Math.max(max, value);
      } else if (notANumber.isEmpty()) {
        notANumber = Bytes.text(bytes, from, Math.min(to, from + EXAMPLE_BYTES));
      }
    }
  }
}
