package io.shmsketch.cli;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.TopKeys;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "top",
    description = "Prints KEY<TAB>COUNT, or a sorted set's MEMBER<TAB>SCORE, highest first.")
final class TopCommand extends FileCommand {
  @Option(names = "-n", paramLabel = "K", description = "How many keys (10).")
  private String limit = "10";

  @Mixin private KeysOption keys;

  @Override
  boolean printsAsItGoes() {
    return true;
  }

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    int count =
        parse(
            "n",
            limit,
            text -> Checks.intInRange("K", Numbers.integer(text), 1, Integer.MAX_VALUE));
    try (Sketch sketch = openForReading()) {
      if (sketch instanceof SkipListSet set) {
        RangeCommand.print(
            set.cursor().byRankDescending(0, count), keys.of(set, file), streams.out());
        return;
      }
      TopKeys top =
          as(sketch, TopKeysSketch.class, "top needs a heavy-hitters, stream-summary or sorted-set")
              .top(count);
      KeyType type = keys.of(sketch, file);
      for (KeyCount entry : top.entries()) {
        byte[] key = entry.key();
        streams.out().entry(type, key, key.length, Long.toString(entry.count()));
      }
      if (!top.complete()) {
        streams.out().flush();
        streams.say(
            "the last of these are too rare for the sketch to rank, so some keys may be missing");
      }
    }
  }
}
