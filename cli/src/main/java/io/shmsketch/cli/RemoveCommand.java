package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "remove",
    description = "Removes keys. From a filter, remove only keys that were added.")
final class RemoveCommand extends LinesCommand {
  @Override
  boolean printsAsItGoes() {
    return false;
  }

  @Override
  void process(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForWriting()) {
      Handler handler;
      if (sketch instanceof SkipListSet set) {
        handler = batch -> set.removeAll(batch.keys);
      } else {
        RemovableFilter filter =
            as(
                sketch,
                RemovableFilter.class,
                "remove needs a counting-bloom, cuckoo or sorted-set");
        handler = batch -> filter.removeAll(batch.keys);
      }
      forEachBatch(
          streams, progress, sketch, newBatch(sketch, Batch.Column.NONE, SMALL_BATCH), handler);
    }
  }
}
