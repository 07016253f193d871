package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Prints the most frequent keys of a sketch that counts, or the highest members of a sorted set.
 *
 * <p>Counts are estimates, and in a stream with no frequent keys they are mostly error. So a key is
 * printed only if its lower bound shows that it stands out, and standard error tells what is in
 * doubt.
 */
@Command(
    name = "top",
    description = "Prints KEY<TAB>COUNT, or a sorted set's MEMBER<TAB>SCORE, highest first.")
public final class TopCommand extends FileCommand {
  @Option(names = "-n", paramLabel = "K", description = "How many keys (10).")
  private String limit = "10";

  @Option(
      names = "--bounds",
      description =
          "Prints KEY<TAB>LOW<TAB>HIGH, between which the true count lies, also for keys that may be noise.")
  private boolean bounds;

  @Mixin private KeysOption keys;

  @Override
  protected boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    int count =
        parseOption(
            "n",
            limit,
            text -> (int) Numbers.inRange("K", Numbers.integer(text), 1, Integer.MAX_VALUE));
    try (Sketch sketch = openReadOnly()) {
      if (sketch instanceof SkipListSet set && !bounds) {
        new KeyTable(keys.of(set, file), streams)
            .printMembers(set.cursor().byRankDescending(0, count));
        return;
      }
      String needs =
          bounds
              ? "--bounds needs a heavy-hitters or stream-summary"
              : "top needs a heavy-hitters, stream-summary or sorted-set";
      TopKeys top = require(sketch, TopKeysSketch.class, needs).top(count);
      KeyTable table = new KeyTable(keys.of(sketch, file), streams);
      List<KeyCount> printed = bounds ? top.entries() : top.certain();
      for (KeyCount entry : printed) {
        table.print(entry, (bounds ? entry.lowerBound() + "\t" : "") + entry.count());
      }
      streams.out().flush();
      explainDoubts(top, printed, streams);
    }
  }

  private void explainDoubts(TopKeys top, List<KeyCount> printed, Streams streams) {
    int leftOut = top.entries().size() - printed.size();
    if (leftOut > 0) {
      streams.say(
          "left out %s that the sketch cannot tell from noise; --bounds lists every key"
              .formatted(leftOut == 1 ? "1 key" : leftOut + " keys"));
    }
    long error = printed.stream().mapToLong(KeyCount::error).max().orElse(0);
    if (error > 0 && !bounds) {
      streams.say("a count may be up to " + error + " too high; --bounds gives the range of each");
    }
    if (top.maxOmitted() == Long.MAX_VALUE) {
      streams.say("the sketch has been through a crash of the machine, so any key may be missing");
    } else if (!top.complete() && leftOut == 0) {
      streams.say("a key that is not listed may have a count of up to " + top.maxOmitted());
    }
  }
}
