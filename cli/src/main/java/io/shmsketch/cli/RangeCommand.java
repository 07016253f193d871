package io.shmsketch.cli;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "range",
    description = "Prints a sorted set's MEMBER<TAB>SCORE in [A, B), ascending.")
final class RangeCommand extends FileCommand {
  @Mixin private RangeOptions range;
  @Mixin private KeysOption keys;

  @Override
  boolean printsAsItGoes() {
    return true;
  }

  @Override
  void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      SkipListSet set = as(sketch, SkipListSet.class, "range needs a sorted-set");
      print(
          set.cursor().byScore(range.fromScore(), range.toScore()),
          keys.of(set, file),
          streams.out());
    }
  }

  static void print(Cursor cursor, KeyType type, Output out) throws IOException {
    while (cursor.next()) {
      ScoredMember member = cursor.current();
      out.entry(type, member.array(), member.length(), Numbers.print(member.score()));
    }
  }
}
