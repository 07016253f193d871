package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Range;
import io.shmsketch.cli.kind.Report;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints one number: how much a sketch holds, in all or in a range. */
@Command(
    name = "count",
    description = "Prints the distinct keys, the total weight, or the values in [A, B).")
public final class CountCommand extends ReportCommand {
  @Mixin private Range range;

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    return kind.count(range);
  }

  @Override
  protected String needs() {
    return "--from and --to need quantiles, a range-count or a sorted-set";
  }
}
