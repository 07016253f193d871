package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import java.io.IOException;

/** Passes on, unchanged, the records whose keys a sketch may hold or a rate limiter allows. */
public final class FilterCommand extends StreamCommand {
  private final Argument<Boolean> invert =
      usage
          .flag("-v", "Prints the others: those that are surely absent, or over the limit.")
          .alias("--invert");

  public FilterCommand() {
    super("Prints the records whose keys may be present, or are within a rate limit.");
  }

  @Override
  Verb verb() {
    return Verb.FILTER;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (invert.isGiven() && coprocess.isGiven()) {
      throw Failure.usage("--invert does not go with --coprocess, which answers every line");
    }
    super.run(streams, progress);
  }

  @Override
  boolean passesRecordsOn() {
    return true;
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {
    boolean others = invert.isGiven();
    for (int row = 0; row < count; row++) {
      if (rows.flag(row) != others) {
        batch.printRecord(row, out);
      }
    }
  }
}
