package io.shmsketch.cli.kind;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.cli.report.PercentileTable;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.ValueRange;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The quantile sketches, which take numbers in place of keys. */
final class QuantileKind extends Kind<DistributionSketch> {
  QuantileKind(SketchSpec<?> spec) {
    super(DistributionSketch.class, spec);
  }

  @Override
  public KeyRule key(Function<SketchSpec<?>, KeyType> keyType) {
    ValueRange range =
        new ValueRange(parameter("smallest"), parameter("largest"), parameter("negatives") != 0);
    return new KeyRule(Form.NUMBER, 0, 0, range);
  }

  private double parameter(String name) {
    return Objects.requireNonNull(spec.parameters().get(name)).doubleValue();
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case ADD ->
          update(
              Value.NONE,
              Answer.NONE,
              (values, rows) -> rows.forEach(i -> values.record(rows.numbers[i])));
      case ADD_WEIGHTED ->
          update(
              Value.WEIGHT,
              Answer.NONE,
              (values, rows) -> rows.forEach(i -> values.record(rows.numbers[i], rows.weights[i])));
      default -> null;
    };
  }

  @Override
  public Report<Sketch> count(Range range) {
    double from = range.fromScore();
    double to = range.toScore();
    return report(
        (sketch, table) -> {
          Distribution values = sketch.distribution();
          table.row(Long.toString(values.rank(to) - values.rank(from)));
        });
  }

  @Override
  public Report<Sketch> quantiles(List<Double> qs) {
    return report(
        (sketch, table) -> {
          Distribution values = sketch.distribution();
          for (double q : values.isEmpty() ? List.<Double>of() : qs) {
            table.row(Numbers.print(q) + "\t" + Numbers.print(values.quantile(q)));
          }
        });
  }

  @Override
  public Report<Sketch> percentiles() {
    return report(
        (sketch, table) -> {
          for (String line : PercentileTable.lines(sketch.distribution())) {
            table.row(line);
          }
        });
  }
}
