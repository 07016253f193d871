package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;

/** Passes on each record whose key no process has added to the sketch before. */
public final class DedupCommand extends StreamCommand {
  private static final long MIN_CAPACITY = 1_000_000;

  /** The lines of a large input may be mostly repeats, so no more is set aside on a guess. */
  private static final long MAX_CAPACITY = 16_000_000;

  private static final double FPP = 1e-9;

  public DedupCommand() {
    super(
        "Adds keys, and prints each record whose key was new. Creates a growing filter if FILE is missing.");
  }

  @Override
  Verb verb() {
    return Verb.DEDUP;
  }

  @Override
  Follower<Sketch> follow(FieldChoice choice, Streams streams) throws IOException {
    try {
      return super.follow(choice, streams);
    } catch (NoSuchFileException missing) {
      if (!choice.group().isEmpty()) { // the default filter is not per key
        throw missing;
      }
      create(streams);
      return super.follow(choice, streams);
    }
  }

  /** Each layer of the filter costs every key a cache miss, so the first should take them all. */
  private void create(Streams streams) throws IOException {
    long lines = input.guessLines();
    long capacity = Math.max(MIN_CAPACITY, Math.min(MAX_CAPACITY, lines + lines / 8));
    try {
      SketchFile.at(file())
          .openOrCreate(keys.declare(GrowingBloomFilter.spec(capacity, FPP)))
          .close();
    } catch (SpecMismatchException createdByAnother) {
      return; // A process with another input was first, and its filter serves as well.
    }
    streams.say(
        "created "
            + file()
            + ", a growing Bloom filter with a false-positive rate of "
            + Numbers.print(FPP));
  }

  @Override
  boolean passesRecordsOn() {
    return true;
  }

  @Override
  void print(Operation operation, Batch batch, Rows rows, int count, Output out) {
    for (int row = 0; row < count; row++) {
      if (rows.flag(row)) {
        batch.printRecord(row, out);
      }
    }
  }
}
