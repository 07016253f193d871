package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Prints the most frequent keys of a sketch that counts, or the highest members of a sorted set.
 */
@Command(
    name = "top",
    description = "Prints KEY<TAB>COUNT, or a sorted set's MEMBER<TAB>SCORE, highest first.")
public final class TopCommand extends ReportCommand {
  @Option(names = "-n", paramLabel = "K", description = "How many keys (10).")
  private String limit = "10";

  @Option(
      names = "--bounds",
      description =
          "Prints KEY<TAB>LOW<TAB>HIGH, between which the true count lies, also for keys that may be noise.")
  private boolean bounds;

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    long count =
        parseOption(
            "n", limit, n -> Numbers.inRange("K", Numbers.integer(n), 1, Integer.MAX_VALUE));
    return kind.top((int) count, bounds);
  }

  @Override
  protected String needs() {
    return bounds
        ? "--bounds needs a heavy-hitters, stream-summary or counters"
        : "top needs a heavy-hitters, stream-summary, counters or sorted-set";
  }
}
