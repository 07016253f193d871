package io.shmsketch.cli.kind;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.keyed.SketchMap;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sketch for each group. Whatever the inner kind does to one sketch, this does to the sketch of
 * each record's group, or to every sketch in turn for a report.
 */
final class PerKeyKind extends Kind<Sketch> {
  private final Kind<?> inner;

  PerKeyKind(SketchSpec<?> spec, Kind<?> inner) {
    super(Sketch.class, spec);
    this.inner = inner;
  }

  @Override
  public String name() {
    return inner.name() + " per key";
  }

  @Override
  public SketchSpec<?> keySpec() {
    return inner.keySpec();
  }

  @Override
  public SketchSpec<?> groupSpec() {
    return spec;
  }

  @Override
  public KeyRule key(Function<SketchSpec<?>, KeyType> keyType) {
    return inner.key(keyType);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    Operation each = inner.operation(verb);
    if (each == null) {
      return null;
    }
    boolean creates = each.writes() && verb != Verb.REMOVE;
    return new Operation(
        each.value(),
        each.answer(),
        each.writes(),
        (sketch, rows) -> applyEach((SketchMap<?>) sketch, each, creates, rows));
  }

  /** Goes a record at a time, so that a refusal leaves exactly the records before it applied. */
  private static void applyEach(SketchMap<?> map, Operation each, boolean creates, Rows rows) {
    Rows one = new Rows(1, rows.afterNewGroup);
    rows.forEach(
        row -> {
          byte[] bytes = rows.groups.array();
          int offset = rows.groups.offset(row);
          int length = rows.groups.length(row);
          Sketch sketch = map.get(bytes, offset, length);
          if (sketch == null && creates) {
            sketch = map.getOrCreate(bytes, offset, length);
            rows.afterNewGroup.accept(map);
          }
          one.loadRow(rows, row);
          if (sketch != null) {
            each.step().apply(sketch, one);
          }
          one.answerRow(rows, row);
        });
  }

  @Override
  public @Nullable Report<Sketch> count(Range range) {
    return forEachGroup(inner.count(range));
  }

  @Override
  public @Nullable Report<Sketch> top(int limit, boolean bounds) {
    return forEachGroup(inner.top(limit, bounds));
  }

  @Override
  public @Nullable Report<Sketch> members(Range range) {
    return forEachGroup(inner.members(range));
  }

  @Override
  public @Nullable Report<Sketch> removal(Range range) {
    return forEachGroup(inner.removal(range));
  }

  @Override
  public @Nullable Report<Sketch> quantiles(List<Double> qs) {
    return forEachGroup(inner.quantiles(qs));
  }

  @Override
  public @Nullable Report<Sketch> percentiles() {
    if (inner.percentiles() != null) {
      throw Failure.usage("HdrHistogram's table holds one group's values; choose it with --group");
    }
    return null;
  }

  private static @Nullable Report<Sketch> forEachGroup(@Nullable Report<Sketch> report) {
    return report == null ? null : (map, table) -> printEach((SketchMap<?>) map, report, table);
  }

  private static void printEach(SketchMap<?> map, Report<Sketch> report, Table table)
      throws IOException {
    try {
      map.forEach(
          (group, sketch) -> {
            try {
              table.startGroup(group.bytes());
              report.print(sketch, table);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
