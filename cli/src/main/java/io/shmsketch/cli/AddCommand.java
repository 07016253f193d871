package io.shmsketch.cli;

import io.shmsketch.KeySink;
import io.shmsketch.Sketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "add", description = "Adds keys. A sorted set reads MEMBER<TAB>SCORE.")
final class AddCommand extends LinesCommand {
  private static final int LARGE_BATCH = 1 << 15;

  @Option(names = "--weighted", description = "Reads KEY<TAB>N, and counts the key N times.")
  private boolean weighted;

  @Override
  boolean printsAsItGoes() {
    return false;
  }

  @Override
  void process(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForWriting()) {
      Batch.Column column = weighted ? Batch.Column.WEIGHT : Batch.Column.NONE;
      if (sketch instanceof SkipListSet) {
        column = Batch.Column.SCORE;
      } else if (weighted) {
        as(sketch, FrequencySketch.class, "--weighted needs a sketch that counts");
      }
      HealthGuard guard = new HealthGuard(sketch, file);
      boolean[] added = new boolean[LARGE_BATCH];
      Batch lines = newBatch(sketch, column, guard.batchSize(LARGE_BATCH));
      forEachBatch(
          streams, progress, sketch, lines, batch -> guard.added(add(sketch, batch, added)));
      guard.look();
    }
  }

  /** Returns how many keys may have been new. */
  private int add(Sketch sketch, Batch batch, boolean[] added) {
    if (sketch instanceof DedupFilter filter) {
      filter.addEach(batch.keys, added);
      int count = 0;
      for (int i = 0; i < batch.size(); i++) {
        count += added[i] ? 1 : 0;
      }
      return count;
    }
    if (sketch instanceof SkipListSet set) {
      set.putAll(batch.keys, batch.scores);
    } else if (weighted) {
      ((FrequencySketch) sketch).addAll(batch.keys, batch.weights);
    } else {
      ((KeySink) sketch).addAll(batch.keys);
    }
    return batch.size();
  }
}
