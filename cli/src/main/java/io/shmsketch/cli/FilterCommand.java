package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.membership.MembershipFilter;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "filter", description = "Prints the lines that may be present.")
final class FilterCommand extends LinesCommand {
  @Option(
      names = {"-v", "--invert"},
      description = "Prints the lines that are surely absent.")
  private boolean invert;

  @Override
  void process(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      MembershipFilter filter =
          as(sketch, MembershipFilter.class, "filter needs a Bloom or cuckoo filter");
      boolean[] present = new boolean[SMALL_BATCH];
      forEachBatch(
          streams,
          progress,
          sketch,
          newBatch(sketch, Batch.Column.NONE, SMALL_BATCH),
          batch -> {
            filter.mightContainEach(batch.keys, present);
            for (int i = 0; i < batch.size(); i++) {
              if (present[i] != invert) {
                streams.out().key(batch.texts, i).endLine();
              }
            }
          });
    }
  }
}
