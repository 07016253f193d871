package io.shmsketch.cli.command.inspect;

import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.frequency.RangeCounter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options {@code --from} and {@code --to}: a half-open range, with either end optional. */
final class RangeOptions {
  @Option(names = "--from", paramLabel = "A", description = "The least value or score included.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "B", description = "The least value or score excluded.")
  private @Nullable String to;

  boolean isGiven() {
    return from != null || to != null;
  }

  double fromScore() {
    return from == null
        ? Double.NEGATIVE_INFINITY
        : Subcommand.parseOption("from", from, Numbers::scoreBound);
  }

  double toScore() {
    double score =
        to == null
            ? Double.POSITIVE_INFINITY
            : Subcommand.parseOption("to", to, Numbers::scoreBound);
    requireOrdered(fromScore() <= score);
    return score;
  }

  long countIn(RangeCounter counter) {
    long first =
        from == null ? Long.MIN_VALUE : Subcommand.parseOption("from", from, Numbers::integer);
    if (to == null) {
      return counter.countInclusive(first, Long.MAX_VALUE);
    }
    long end = Subcommand.parseOption("to", to, Numbers::integer);
    requireOrdered(first <= end);
    return counter.count(first, end);
  }

  private static void requireOrdered(boolean ordered) {
    if (!ordered) {
      throw Failure.usage("--from is above --to");
    }
  }
}
