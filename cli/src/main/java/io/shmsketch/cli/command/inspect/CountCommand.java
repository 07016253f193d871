package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Range;
import io.shmsketch.cli.kind.Report;
import org.jspecify.annotations.Nullable;

/** Prints one number: how much a sketch holds, in all or in a range. */
public final class CountCommand extends ReportCommand {
  private final Range range = new Range(usage);

  public CountCommand() {
    super("Prints the distinct keys, the total weight, or the values in [A, B).");
  }

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    return kind.count(range);
  }

  @Override
  protected String needs() {
    return "--from and --to need quantiles, a range-count or a sorted-set";
  }
}
