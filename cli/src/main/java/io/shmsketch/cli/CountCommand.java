package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "count",
    description = "Prints the distinct keys, the total weight, or the values in [A, B).")
final class CountCommand extends FileCommand {
  @Mixin private RangeOptions range;

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    long count;
    try (Sketch sketch = openForReading()) {
      if (!range.isGiven()) {
        count = sketch.statistics().count();
      } else if (sketch instanceof SkipListSet set) {
        count = set.count(range.fromScore(), range.toScore());
      } else {
        count =
            range.countIn(
                as(sketch, RangeCounter.class, "--from and --to need a range-count or sorted-set"));
      }
    }
    streams.out().text(Long.toString(count)).endLine();
  }
}
