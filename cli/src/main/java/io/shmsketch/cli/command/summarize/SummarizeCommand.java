package io.shmsketch.cli.command.summarize;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.input.BadRecord;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.FieldOptions;
import io.shmsketch.cli.input.Flaws;
import io.shmsketch.cli.input.InputOptions;
import io.shmsketch.cli.input.Inputs;
import io.shmsketch.cli.input.Pipeline;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.input.Records;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Describes its input in one pass and in constant memory, on every core. */
public final class SummarizeCommand extends Subcommand {
  private static final int BLOCK = 1 << 12;
  private static final int MAX_TOP = 10_000;
  private static final KeyRule ANY_TEXT = new KeyRule(Form.TEXT, Sketch.MAX_KEY_BYTES, 0);

  private final FieldOptions fields = new FieldOptions(usage);
  private final InputOptions input = new InputOptions(usage);

  private final Argument<String> limit = usage.option("-n", "K", "How many top keys (10).");

  private final Argument<Boolean> json = usage.flag("--json", "Prints one JSON object.");

  private long records;

  public SummarizeCommand() {
    super(
        "Prints the records, distinct keys, top keys and quantiles of a file or a pipe. It needs no sketch file.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    long top =
        parseOption(
            "n", limit.orElse("10"), n -> Numbers.inRange("K", Numbers.integer(n), 1, MAX_TOP));
    FieldChoice choice = fields.choice(null, List.of());
    RecordFormat format = new RecordFormat(choice, input.escaped(), ANY_TEXT, null, Value.NONE);
    Flaws flaws = input.flaws(streams);
    Tallies tallies = new Tallies();
    try (Inputs opened = input.open(choice, false, streams)) {
      new Pipeline(
              opened,
              flaws,
              BLOCK,
              Integer.MAX_VALUE,
              block -> new Counter(block, format, tallies.newTable(), flaws, progress))
          .run();
    }
    Summary summary = tallies.summary(records, (int) top);
    progress.close();
    streams.out().text(json.isGiven() ? SummaryJson.of(summary) : SummaryText.of(summary)).flush();
    Summary.Numeric numeric = summary.numeric();
    if (numeric != null && numeric.others() > 0) {
      streams.say(
          "the quantiles leave out %s of the keys, such as '%s', that are not plain numbers of magnitude 1e-30 to 1e30"
              .formatted(numeric.others(), numeric.example()));
    }
  }

  /** Counts blocks in any order. Only bad records have to be told in the order of the input. */
  private final class Counter implements Pipeline.Worker {
    private final Records block;
    private final Batch batch;
    private final KeyCounts counts;
    private final Flaws flaws;
    private final Progress progress;
    private @Nullable BadRecord firstSkipped;
    private @Nullable BadRecord fatal;
    private int skipped;
    private int counted;

    Counter(Records block, RecordFormat format, KeyCounts counts, Flaws flaws, Progress progress) {
      this.block = block;
      this.batch = new Batch(block, format);
      this.counts = counts;
      this.flaws = flaws;
      this.progress = progress;
    }

    @Override
    public void prepare() {
      firstSkipped = null;
      skipped = 0;
      counted = 0;
      while (fatal == null && counted + skipped < block.size()) {
        batch.parse(counted + skipped, block.size());
        counts.addAll(batch.keyRanges());
        counted += batch.size();
        reject(batch.bad());
      }
      reject(block.problem());
    }

    private void reject(@Nullable BadRecord bad) {
      if (bad == null || fatal != null) {
        return;
      }
      if (flaws.maySkip(bad)) {
        firstSkipped = skipped++ == 0 ? bad : firstSkipped;
      } else {
        fatal = bad;
      }
    }

    @Override
    public void finish() {
      if (firstSkipped != null) {
        flaws.skipped(firstSkipped, skipped);
      }
      if (fatal != null) {
        throw new Failure(fatal.describe());
      }
      records += counted;
      progress.advance(counted);
    }
  }
}
