package io.shmsketch.cli.kind;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import org.jspecify.annotations.Nullable;

/** The options {@code --from} and {@code --to}: a half-open range, with either end optional. */
public final class Range {
  private final Argument<String> from;
  private final Argument<String> to;

  public Range(Usage usage) {
    from = usage.option("--from", "A", "The least value or score included.");
    to = usage.option("--to", "B", "The least value or score excluded.");
  }

  public boolean isGiven() {
    return from.isGiven() || to.isGiven();
  }

  double fromScore() {
    return from.isGiven()
        ? Failure.parseOption("from", from.get(), Numbers::scoreBound)
        : Double.NEGATIVE_INFINITY;
  }

  double toScore() {
    double score =
        to.isGiven()
            ? Failure.parseOption("to", to.get(), Numbers::scoreBound)
            : Double.POSITIVE_INFINITY;
    requireOrdered(fromScore() <= score);
    return score;
  }

  long fromInteger() {
    return from.isGiven()
        ? Failure.parseOption("from", from.get(), Numbers::integer)
        : Long.MIN_VALUE;
  }

  /** Returns null if there is no end, since no {@code long} lies above the highest. */
  @Nullable Long toInteger() {
    Long end = to.isGiven() ? Failure.parseOption("to", to.get(), Numbers::integer) : null;
    requireOrdered(end == null || fromInteger() <= end);
    return end;
  }

  private static void requireOrdered(boolean ordered) {
    if (!ordered) {
      throw Failure.usage("--from is above --to");
    }
  }
}
