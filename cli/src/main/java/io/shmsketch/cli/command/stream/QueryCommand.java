package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Output;

/** Answers each key with what the sketch knows of it. */
public final class QueryCommand extends StreamCommand {
  public QueryCommand() {
    super(
        "Prints KEY<TAB>ANSWER: true or false, a count, a score (false if absent), a map's value (nothing if absent), or a rate limiter's wait in milliseconds.");
  }

  @Override
  Verb verb() {
    return Verb.QUERY;
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {
    for (int row = 0; row < count; row++) {
      batch.printKey(row, out);
      out.tab().text(operation.answer(rows, row)).endLine();
    }
  }
}
