package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints one number: how much a sketch holds, in all or in a range. */
@Command(
    name = "count",
    description = "Prints the distinct keys, the total weight, or the values in [A, B).")
public final class CountCommand extends FileCommand {
  @Mixin private RangeOptions range;

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    long count;
    try (Sketch sketch = openReadOnly()) {
      if (!range.isGiven()) {
        count = sketch.statistics().count();
      } else if (sketch instanceof SkipListSet set) {
        count = set.count(range.fromScore(), range.toScore());
      } else {
        count =
            range.countIn(
                require(
                    sketch,
                    RangeCounter.class,
                    "--from and --to need a range-count or sorted-set"));
      }
    }
    streams.out().text(Long.toString(count)).endLine();
  }
}
