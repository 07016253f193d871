package io.shmsketch.cli.command.stream;

import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.output.Output;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.ordered.SkipListSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Adds keys to any sketch, with a weight or a score where it takes one. */
@Command(name = "add", description = "Adds keys. A sorted set reads MEMBER<TAB>SCORE.")
public final class AddCommand extends StreamCommand {
  /** Nobody waits for an answer, and a sketch that counts combines the repeats within a batch. */
  private static final int LARGE_BATCH = 1 << 15;

  @Option(names = "--weighted", description = "Reads KEY<TAB>N, and counts the key N times.")
  private boolean weighted;

  @Override
  Operation operationOn(Sketch sketch, Output out) {
    if (sketch instanceof SkipListSet set) {
      return batch -> set.putAll(batch.keys(), batch.scores());
    }
    if (weighted) {
      FrequencySketch counts =
          require(sketch, FrequencySketch.class, "--weighted needs a sketch that counts");
      return batch -> counts.addAll(batch.keys(), batch.weights());
    }
    KeySink sink = require(sketch, KeySink.class, "add needs a sketch that takes keys");
    return batch -> sink.addAll(batch.keys());
  }

  @Override
  Value valueFor(Sketch sketch) {
    if (sketch instanceof SkipListSet) {
      return Value.SCORE;
    }
    return weighted ? Value.WEIGHT : Value.NONE;
  }

  @Override
  int batchSize() {
    return LARGE_BATCH;
  }

  @Override
  boolean writes() {
    return true;
  }

  @Override
  protected boolean printsAsItGoes() {
    return false;
  }
}
