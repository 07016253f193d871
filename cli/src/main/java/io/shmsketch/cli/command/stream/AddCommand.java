package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Output;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Adds keys to any sketch, with a weight or a score where it takes one. */
@Command(
    name = "add",
    sortOptions = false,
    description =
        "Adds keys. A sorted set reads MEMBER<TAB>SCORE, quantiles read numbers, and a per-key sketch reads GROUP<TAB> first.")
public final class AddCommand extends StreamCommand {
  /** Nobody waits for an answer, and a sketch that counts combines the repeats within a batch. */
  private static final int LARGE_BATCH = 1 << 15;

  @Option(names = "--weighted", description = "Reads KEY<TAB>N, and counts the key N times.")
  private boolean weighted;

  @Option(
      names = {"--weight-field", "--score-field"},
      paramLabel = "F",
      description = "The field that is the weight, or a sorted set's score.")
  private @Nullable String numberField;

  @Option(
      names = "--increment",
      description =
          "Reads KEY<TAB>N, and adds N to a score or a counter. A coprocess is told the sum.")
  private boolean increment;

  @Override
  Verb verb() {
    if (increment) {
      return Verb.INCREMENT;
    }
    return weighted || numberField != null ? Verb.ADD_WEIGHTED : Verb.ADD;
  }

  @Override
  @Nullable String numberField() {
    return numberField;
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {}

  @Override
  int batchSize() {
    return LARGE_BATCH;
  }

  @Override
  protected boolean printsAsItGoes() {
    return coprocess;
  }
}
