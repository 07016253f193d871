package io.shmsketch.cli.kind;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options {@code --from} and {@code --to}: a half-open range, with either end optional. */
public final class Range {
  @Option(names = "--from", paramLabel = "A", description = "The least value or score included.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "B", description = "The least value or score excluded.")
  private @Nullable String to;

  public boolean isGiven() {
    return from != null || to != null;
  }

  double fromScore() {
    return from == null
        ? Double.NEGATIVE_INFINITY
        : Failure.parseOption("from", from, Numbers::scoreBound);
  }

  double toScore() {
    double score =
        to == null ? Double.POSITIVE_INFINITY : Failure.parseOption("to", to, Numbers::scoreBound);
    requireOrdered(fromScore() <= score);
    return score;
  }

  long fromInteger() {
    return from == null ? Long.MIN_VALUE : Failure.parseOption("from", from, Numbers::integer);
  }

  /** Returns null if there is no end, since no {@code long} lies above the highest. */
  @Nullable Long toInteger() {
    Long end = to == null ? null : Failure.parseOption("to", to, Numbers::integer);
    requireOrdered(end == null || fromInteger() <= end);
    return end;
  }

  private static void requireOrdered(boolean ordered) {
    if (!ordered) {
      throw Failure.usage("--from is above --to");
    }
  }
}
