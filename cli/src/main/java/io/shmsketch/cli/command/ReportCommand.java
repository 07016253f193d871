package io.shmsketch.cli.command;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.kind.Table;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.keyed.SketchMap;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A subcommand that asks a sketch one question, or asks it of each sketch of a per-key one. */
public abstract class ReportCommand extends FileCommand {
  private final KeysOption keys = new KeysOption(usage);
  private final GroupKeysOption groupKeys = new GroupKeysOption(usage);
  private final Argument<String> group =
      usage.option("--group", "GROUP", "Asks only this group's sketch, of a per-key one.");

  protected ReportCommand(String description) {
    super(description);
  }

  /** Returns the report for this kind of sketch, or null if the kind does not suit. */
  protected abstract @Nullable Report<Sketch> reportOn(Kind<?> kind);

  /** Returns which kinds suit, for the message to somebody who has given another. */
  protected abstract String needs();

  /** Runs if the report of a sketch that is not per key has no line. */
  protected void whenEmpty() {}

  @Override
  protected final boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected final void run(Streams streams, Progress progress) throws IOException {
    try (Sketch whole = openReadOnly()) {
      Sketch sketch = group.isGiven() ? sketchOfGroup(whole) : whole;
      Kind<?> kind = Kind.of(sketch.spec());
      Report<Sketch> report = require(kind, reportOn(kind), needs());
      Table table = groupKeys.newTable(kind, keys, file(), streams);
      report.print(sketch, table);
      table.finish();
      if (table.isEmpty() && kind.groupSpec() == null) {
        whenEmpty();
      }
    }
  }

  private Sketch sketchOfGroup(Sketch whole) {
    SketchMap<?> map = require(whole, SketchMap.class, "--group needs a per-key sketch");
    Sketch sketch =
        groupKeys.of(map.spec(), file()) == KeyType.LONG
            ? map.get(parseOption("group", group.get(), Numbers::plainInteger).longValue())
            : map.get(group.get());
    if (sketch == null) {
      throw new Failure(file() + " has no group '" + group.get() + "'");
    }
    return sketch;
  }
}
