package io.shmsketch.cli.kind;

import io.shmsketch.KeySink;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.cli.kind.Operation.Step;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the commands mean for the sketches of one spec. A method returns null for a command that
 * does not suit them. This class itself serves a sketch that can only take keys and count them.
 *
 * @param <T> the class of the sketches
 */
public class Kind<T extends Sketch> {
  final Class<T> type;
  final SketchSpec<?> spec;

  Kind(Class<T> type, SketchSpec<?> spec) {
    this.type = type;
    this.spec = spec;
  }

  /** This is the one place where the command tells the families apart. */
  public static Kind<?> of(SketchSpec<?> spec) {
    Class<? extends Sketch> handle = spec.type().handleClass();
    if (MembershipFilter.class.isAssignableFrom(handle)) {
      return new FilterKind(spec);
    }
    if (FrequencySketch.class.isAssignableFrom(handle)) {
      return new FrequencyKind(spec);
    }
    if (DistributionSketch.class.isAssignableFrom(handle)) {
      return new QuantileKind(spec);
    }
    if (handle == SkipListSet.class) {
      return new SortedSetKind(spec);
    }
    if (handle == ExactSet.class) {
      return new ExactSetKind(spec);
    }
    if (handle == ExactMap.class) {
      return new ExactMapKind(spec);
    }
    if (handle == CounterMap.class) {
      return new CountersKind(spec);
    }
    if (handle == RateLimiter.class) {
      return new RateLimiterKind(spec);
    }
    Optional<SketchSpec<?>> inner = SketchMap.innerSpecOf(spec);
    return inner.isPresent() ? new PerKeyKind(spec, of(inner.get())) : new Kind<>(handle, spec);
  }

  /** Returns the name of the type, for messages. */
  public String name() {
    return spec.typeName();
  }

  /** Returns the spec that says what the keys are. */
  public SketchSpec<?> keySpec() {
    return spec;
  }

  /** Returns the spec that says what the groups are, if the sketch is per key. */
  public @Nullable SketchSpec<?> groupSpec() {
    return null;
  }

  /** Returns the keys that are accepted, given a way to learn whether they are text or longs. */
  public KeyRule key(Function<SketchSpec<?>, KeyType> keyType) {
    return keyOf(spec, keyType.apply(spec));
  }

  /** Returns the keys of a type that a spec accepts. */
  public static KeyRule keyOf(SketchSpec<?> spec, KeyType keyType) {
    return new KeyRule(
        keyType == KeyType.LONG ? Form.LONG : Form.TEXT, spec.maxKeyBytes(), Long.MIN_VALUE);
  }

  public @Nullable Operation operation(Verb verb) {
    return verb == Verb.ADD && has(KeySink.class)
        ? update(Value.NONE, Answer.NONE, (sink, rows) -> ((KeySink) sink).addAll(rows.keys))
        : null;
  }

  /** Returns the report of how much a sketch holds, in all or in a range. */
  public @Nullable Report<Sketch> count(Range range) {
    return range.isGiven()
        ? null
        : (sketch, table) -> table.row(Long.toString(sketch.statistics().count()));
  }

  public @Nullable Report<Sketch> top(int limit, boolean bounds) {
    return null;
  }

  /** Returns the report of the members in a range. */
  public @Nullable Report<Sketch> members(Range range) {
    return null;
  }

  /** Returns what removes the members in a range, and reports their number. */
  public @Nullable Report<Sketch> removal(Range range) {
    return null;
  }

  /** Returns the report of some quantiles. It prints nothing for a sketch with no values. */
  public @Nullable Report<Sketch> quantiles(List<Double> qs) {
    return null;
  }

  /** Returns the report of all quantiles, as HdrHistogram lays them out. */
  public @Nullable Report<Sketch> percentiles() {
    return null;
  }

  final boolean has(Class<?> capability) {
    return capability.isAssignableFrom(spec.type().handleClass());
  }

  final Operation update(Value value, Answer answer, Step<T> step) {
    return new Operation(
        value, answer, true, (sketch, rows) -> step.apply(type.cast(sketch), rows));
  }

  final Operation lookup(Answer answer, Step<T> step) {
    return new Operation(
        Value.NONE, answer, false, (sketch, rows) -> step.apply(type.cast(sketch), rows));
  }

  final Report<Sketch> report(Report<T> report) {
    return (sketch, table) -> report.print(type.cast(sketch), table);
  }
}
