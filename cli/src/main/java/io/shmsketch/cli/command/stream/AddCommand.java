package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.usage.Argument;
import org.jspecify.annotations.Nullable;

/** Adds keys to any sketch, with a weight or a score where it takes one. */
public final class AddCommand extends StreamCommand {
  /** Nobody waits for an answer, and a sketch that counts combines the repeats within a batch. */
  private static final int LARGE_BATCH = 1 << 15;

  private final Argument<Boolean> weighted =
      usage.flag("--weighted", "Reads KEY<TAB>N, and counts the key N times.");

  private final Argument<String> numberField =
      usage
          .option("--weight-field", "F", "The field that is the weight, or a sorted set's score.")
          .alias("--score-field");

  private final Argument<Boolean> increment =
      usage.flag(
          "--increment",
          "Reads KEY<TAB>N, and adds N to a score or a counter. A coprocess is told the sum.");

  public AddCommand() {
    super(
        "Adds keys. An exact-map reads KEY<TAB>VALUE, a sorted set MEMBER<TAB>SCORE, quantiles read numbers, and a per-key sketch reads GROUP<TAB> first.");
  }

  @Override
  Verb verb() {
    if (increment.isGiven()) {
      return Verb.INCREMENT;
    }
    return weighted.isGiven() || numberField.isGiven() ? Verb.ADD_WEIGHTED : Verb.ADD;
  }

  @Override
  @Nullable String numberField() {
    return numberField.orNull();
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {}

  @Override
  int batchSize() {
    return LARGE_BATCH;
  }

  @Override
  protected boolean printsAsItGoes() {
    return coprocess.isGiven();
  }
}
