package io.shmsketch.cli.kind;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.exact.CounterMap;
import org.jspecify.annotations.Nullable;

/** The exact counters. A weight may be negative, and a key is present while its count is not 0. */
final class CountersKind extends Kind<CounterMap> {
  CountersKind(SketchSpec<?> spec) {
    super(CounterMap.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case ADD_WEIGHTED ->
          update(
              Value.SIGNED_WEIGHT,
              Answer.NONE,
              (counters, rows) -> counters.addAll(rows.keys, rows.weights));
      case INCREMENT ->
          update(
              Value.SIGNED_WEIGHT,
              Answer.COUNT,
              (counters, rows) ->
                  rows.forEach(
                      i -> rows.counts[i] = counters.addAndGet(rows.key(i), rows.weights[i])));
      case QUERY ->
          lookup(Answer.COUNT, (counters, rows) -> counters.getEach(rows.keys, rows.counts));
      case FILTER ->
          lookup(
              Answer.FLAG,
              (counters, rows) ->
                  rows.forEach(i -> rows.flags[i] = counters.get(rows.key(i)) != 0));
      case REMOVE ->
          update(Value.NONE, Answer.NONE, (counters, rows) -> counters.removeAll(rows.keys));
      default -> super.operation(verb);
    };
  }

  @Override
  public Report<Sketch> top(int limit, boolean bounds) {
    return report(
        (counters, table) -> {
          for (CounterMap.Entry entry : counters.top(limit)) {
            byte[] key = entry.key().bytes();
            table.row(key, key.length, (bounds ? entry.count() + "\t" : "") + entry.count());
          }
        });
  }
}
