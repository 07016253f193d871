package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Range;
import io.shmsketch.cli.kind.Report;
import org.jspecify.annotations.Nullable;

/** Prints the members of a sorted set whose scores lie in a range. */
public final class RangeCommand extends ReportCommand {
  private final Range range = new Range(usage);

  public RangeCommand() {
    super("Prints a sorted set's MEMBER<TAB>SCORE in [A, B), ascending.");
  }

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    return kind.members(range);
  }

  @Override
  protected String needs() {
    return "range needs a sorted-set";
  }
}
