package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import org.jspecify.annotations.Nullable;

/** Prints quantiles of the numbers that a sketch has been given. */
public final class QuantileCommand extends ReportCommand {
  private final Argument<String> shares =
      usage.operand(String.class, "Q", "A share of the values, from 0 to 1.").repeated();

  private final Argument<Boolean> table =
      usage.flag("--hgrm", "Prints HdrHistogram's percentile table instead, for its plotters.");

  public QuantileCommand() {
    super("Prints Q<TAB>VALUE for each Q, such as 0.5 and 0.99.");
  }

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    if (table.isGiven() == shares.isGiven()) {
      throw Failure.usage("give either quantiles, such as 0.5 0.99, or --hgrm");
    }
    return table.isGiven()
        ? kind.percentiles()
        : kind.quantiles(shares.all().stream().map(QuantileCommand::parse).toList());
  }

  private static double parse(String text) {
    try {
      double q = Numbers.real(text);
      if (q >= 0 && q <= 1) {
        return q;
      }
    } catch (IllegalArgumentException notANumber) {
      // The message below suits that mistake too.
    }
    throw Failure.usage(
        "'" + text + "' is not a quantile from 0 to 1; the 99th percentile is 0.99");
  }

  @Override
  protected String needs() {
    return table.isGiven() ? "--hgrm needs quantiles" : "quantile needs quantiles or a range-count";
  }

  @Override
  protected void whenEmpty() {
    throw new Failure(file() + " has no values, so it has no quantiles");
  }
}
