package io.shmsketch.cli.command;

import io.shmsketch.Sketch;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Report;
import io.shmsketch.cli.kind.Table;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A subcommand that asks a sketch one question, or asks it of each sketch of a per-key one. */
public abstract class ReportCommand extends FileCommand {
  private final KeysOption keys = new KeysOption(usage);
  private final GroupKeysOption groupKeys = new GroupKeysOption(usage);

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
    try (Sketch sketch = openReadOnly()) {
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
}
