package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.ReportCommand;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import org.jspecify.annotations.Nullable;

/**
 * Prints the most frequent keys of a sketch that counts, or the highest members of a sorted set.
 */
public final class TopCommand extends ReportCommand {
  private final Argument<String> limit = usage.option("-n", "K", "How many keys (10).");

  private final Argument<Boolean> bounds =
      usage.flag(
          "--bounds",
          "Prints KEY<TAB>LOW<TAB>HIGH, between which the true count lies, also for keys that may be noise.");

  public TopCommand() {
    super("Prints KEY<TAB>COUNT, or a sorted set's MEMBER<TAB>SCORE, highest first.");
  }

  @Override
  protected @Nullable Report<Sketch> reportOn(Kind<?> kind) {
    long count =
        parseOption(
            "n",
            limit.orElse("10"),
            n -> Numbers.inRange("K", Numbers.integer(n), 1, Integer.MAX_VALUE));
    return kind.top((int) count, bounds.isGiven());
  }

  @Override
  protected String needs() {
    return bounds.isGiven()
        ? "--bounds needs a heavy-hitters, stream-summary or counters"
        : "top needs a heavy-hitters, stream-summary, counters or sorted-set";
  }
}
