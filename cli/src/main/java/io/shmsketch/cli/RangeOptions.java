package io.shmsketch.cli;

import io.shmsketch.frequency.RangeCounter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A half-open range of values or scores. Either end may be left out. */
final class RangeOptions {
  @Option(names = "--from", paramLabel = "A", description = "The least value or score included.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "B", description = "The least value or score excluded.")
  private @Nullable String to;

  boolean isGiven() {
    return from != null || to != null;
  }

  double fromScore() {
    return from == null ? Double.NEGATIVE_INFINITY : Subcommand.parse("from", from, Numbers::real);
  }

  double toScore() {
    double score =
        to == null ? Double.POSITIVE_INFINITY : Subcommand.parse("to", to, Numbers::real);
    requireOrdered(fromScore() <= score);
    return score;
  }

  long countIn(RangeCounter counter) {
    long first = from == null ? Long.MIN_VALUE : Subcommand.parse("from", from, Numbers::integer);
    if (to == null) {
      return counter.countInclusive(first, Long.MAX_VALUE);
    }
    long end = Subcommand.parse("to", to, Numbers::integer);
    requireOrdered(first <= end);
    return counter.count(first, end);
  }

  private static void requireOrdered(boolean ordered) {
    if (!ordered) {
      throw Failure.usage("--from is above --to");
    }
  }
}
