package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import picocli.CommandLine.Command;

@Command(
    name = "dedup",
    description =
        "Adds keys, and prints each line that was new. Creates a growing filter if FILE is missing.")
final class DedupCommand extends LinesCommand {
  private static final long INITIAL_CAPACITY = 1_000_000;
  private static final double FPP = 1e-9;

  private final boolean[] added = new boolean[SMALL_BATCH];

  @Override
  void process(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openOrCreate(streams)) {
      DedupFilter filter =
          as(sketch, DedupFilter.class, "dedup needs a bloom or growing-bloom filter");
      HealthGuard guard = new HealthGuard(sketch, file);
      Batch lines = newBatch(sketch, Batch.Column.NONE, guard.batchSize(SMALL_BATCH));
      forEachBatch(
          streams,
          progress,
          sketch,
          lines,
          batch -> guard.added(dedup(filter, batch, streams.out())));
      guard.look();
    }
  }

  private Sketch openOrCreate(Streams streams) throws IOException {
    try {
      return openForWriting();
    } catch (NoSuchFileException missing) {
      Sketch created =
          SketchFile.at(file)
              .openOrCreate(keys.declare(GrowingBloomFilter.spec(INITIAL_CAPACITY, FPP)));
      streams.say(
          "created "
              + file
              + ", a growing Bloom filter with a false-positive rate of "
              + Numbers.print(FPP));
      return created;
    }
  }

  /**
   * Prints what was added even if the batch fails part of the way: those lines are never new again.
   */
  private int dedup(DedupFilter filter, Batch batch, Output out) {
    Arrays.fill(added, false);
    int count;
    try {
      filter.addEach(batch.keys, added);
    } finally {
      count = print(batch, out);
    }
    return count;
  }

  private int print(Batch batch, Output out) {
    int count = 0;
    for (int i = 0; i < batch.size(); i++) {
      if (added[i]) {
        out.key(batch.texts, i).endLine();
        count++;
      }
    }
    try {
      out.flush();
    } catch (IOException e) {
      throw new Failure(
          e.getMessage() + "; " + out.unwrittenLines() + " lines were recorded but not printed");
    }
    return count;
  }
}
