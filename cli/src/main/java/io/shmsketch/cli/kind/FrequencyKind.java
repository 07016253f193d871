package io.shmsketch.cli.kind;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.TopKeysSketch;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The sketches that estimate counts: Count-Min, the top keys and the range counter. */
final class FrequencyKind extends Kind<FrequencySketch> {
  FrequencyKind(SketchSpec<?> spec) {
    super(FrequencySketch.class, spec);
  }

  @Override
  public KeyRule key(Function<SketchSpec<?>, KeyType> keyType) {
    KeyRule key = super.key(keyType);
    if (!has(RangeCounter.class)) {
      return key;
    }
    int bits = Objects.requireNonNull(spec.parameters().get("bits")).intValue();
    return new KeyRule(
        Form.LONG, key.maxBytes(), bits >= Long.SIZE - 1 ? Long.MIN_VALUE : -1L << bits);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case ADD_WEIGHTED ->
          update(
              Value.WEIGHT, Answer.NONE, (counts, rows) -> counts.addAll(rows.keys, rows.weights));
      case QUERY ->
          lookup(Answer.COUNT, (counts, rows) -> counts.estimateEach(rows.keys, rows.counts));
      default -> super.operation(verb);
    };
  }

  @Override
  public @Nullable Report<Sketch> count(Range range) {
    if (!range.isGiven() || !has(RangeCounter.class)) {
      return super.count(range);
    }
    long from = range.fromInteger();
    Long to = range.toInteger();
    return (sketch, table) -> {
      RangeCounter counter = (RangeCounter) sketch;
      long count =
          to == null ? counter.countInclusive(from, Long.MAX_VALUE) : counter.count(from, to);
      table.row(Long.toString(count));
    };
  }

  @Override
  public @Nullable Report<Sketch> quantiles(List<Double> qs) {
    if (!has(RangeCounter.class)) {
      return null;
    }
    return (sketch, table) -> {
      RangeCounter counter = (RangeCounter) sketch;
      for (double q : counter.total() == 0 ? List.<Double>of() : qs) {
        table.row(Numbers.print(q) + "\t" + counter.quantile(q));
      }
    };
  }

  @Override
  public @Nullable Report<Sketch> top(int limit, boolean bounds) {
    return has(TopKeysSketch.class)
        ? (sketch, table) -> print(((TopKeysSketch) sketch).top(limit), bounds, table)
        : null;
  }

  /**
   * In a stream with no frequent keys, counts are mostly error. So a key is printed only if its
   * lower bound shows that it stands out, unless the bounds are printed too.
   */
  private static void print(TopKeys top, boolean bounds, Table table) throws IOException {
    List<KeyCount> printed = bounds ? top.entries() : top.certain();
    long error = 0;
    for (KeyCount entry : printed) {
      byte[] key = entry.key();
      table.row(key, key.length, (bounds ? entry.lowerBound() + "\t" : "") + entry.count());
      error = Math.max(error, entry.error());
    }
    boolean complete = top.complete() && top.maxOmitted() != Long.MAX_VALUE;
    table.doubt(
        top.entries().size() - printed.size(), bounds ? 0 : error, complete ? 0 : top.maxOmitted());
  }
}
