package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Range;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Removes keys from a sketch that can forget them, or a range of scores from a sorted set. */
public final class RemoveCommand extends StreamCommand {
  private final Range range = new Range(usage);

  public RemoveCommand() {
    super(
        "Removes keys. From a filter, remove only keys that were added.\n"
            + "With --from or --to it reads nothing, removes a sorted set's members in [A, B), and prints how many.");
  }

  @Override
  Verb verb() {
    return Verb.REMOVE;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    if (!range.isGiven()) {
      super.run(streams, progress);
      return;
    }
    if (input.namesFiles() || coprocess.isGiven()) {
      throw Failure.usage("with --from or --to, remove reads no input");
    }
    try (Follower<Sketch> follower = SketchFile.at(file()).follow(Sketch.class)) {
      while (!removeRange(follower.get(), streams)) {
        // The range goes in one step, so nothing was removed from the sketch that was replaced.
      }
    }
  }

  private boolean removeRange(Sketch sketch, Streams streams) throws IOException {
    Kind<?> kind = Kind.of(sketch.spec());
    Report<Sketch> removal =
        require(kind, kind.removal(range), "--from and --to need a sorted-set");
    try {
      removal.print(sketch, groupKeys.newTable(kind, keys, file(), streams));
      return true;
    } catch (SketchRetiredException replaced) {
      return false;
    }
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {}

  @Override
  void afterInput(long stuck) {
    if (stuck > 0) {
      throw new Failure(
          "%s of the keys stayed in the filter, because their counters are stuck at %s; rebuild it to drop them (the other lines were applied)"
              .formatted(stuck, CountingBloomFilter.STUCK));
    }
  }

  @Override
  protected boolean printsAsItGoes() {
    return coprocess.isGiven();
  }
}
