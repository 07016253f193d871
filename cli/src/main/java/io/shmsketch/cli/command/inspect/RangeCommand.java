package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Prints the members of a sorted set whose scores lie in a range. */
@Command(
    name = "range",
    description = "Prints a sorted set's MEMBER<TAB>SCORE in [A, B), ascending.")
public final class RangeCommand extends FileCommand {
  @Mixin private RangeOptions range;
  @Mixin private KeysOption keys;

  @Override
  protected boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openReadOnly()) {
      SkipListSet set = require(sketch, SkipListSet.class, "range needs a sorted-set");
      new KeyTable(keys.of(set, file), streams)
          .printMembers(set.cursor().byScore(range.fromScore(), range.toScore()));
    }
  }
}
