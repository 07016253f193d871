package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Passes on, unchanged, the records whose keys a sketch may hold or a rate limiter allows. */
@Command(
    name = "filter",
    sortOptions = false,
    description = "Prints the records whose keys may be present, or are within a rate limit.")
public final class FilterCommand extends StreamCommand {
  @Option(
      names = {"-v", "--invert"},
      description = "Prints the others: those that are surely absent, or over the limit.")
  private boolean invert;

  @Override
  Verb verb() {
    return Verb.FILTER;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (invert && coprocess) {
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
    for (int row = 0; row < count; row++) {
      if (rows.flag(row) != invert) {
        batch.printRecord(row, out);
      }
    }
  }
}
