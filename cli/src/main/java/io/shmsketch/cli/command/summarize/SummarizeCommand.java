package io.shmsketch.cli.command.summarize;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.input.AnyOrderWorker;
import io.shmsketch.cli.input.FieldOptions;
import io.shmsketch.cli.input.Flaws;
import io.shmsketch.cli.input.InputOptions;
import io.shmsketch.cli.input.Inputs;
import io.shmsketch.cli.input.Pipeline;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** Describes its input in one pass and in bounded memory, on every core. */
public final class SummarizeCommand extends Subcommand {
  private static final int BLOCK = 1 << 12;
  private static final int MAX_TOP = 10_000;
  private static final KeyRule ANY_TEXT = new KeyRule(Form.TEXT, Sketch.MAX_KEY_BYTES, 0);

  private final FieldOptions fields = new FieldOptions(usage);
  private final InputOptions input = new InputOptions(usage);

  private final Argument<String> groupFields =
      usage
          .option("--group-field", "F", "Summarizes each value of this field on a row of its own.")
          .repeated();

  private final Argument<String> limit =
      usage.option("-n", "K", "How many top keys (10). A group's row shows one.");

  private final Argument<Boolean> json = usage.flag("--json", "Prints one JSON object.");

  public SummarizeCommand() {
    super(
        "Prints the records, distinct keys, top keys and quantiles of a file or a pipe, in all or by group. It needs no sketch file.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    int top =
        parseOption(
            "n",
            limit.orElse("10"),
            n -> (int) Numbers.inRange("K", Numbers.integer(n), 1, MAX_TOP));
    if (groupFields.isGiven()) {
      summarizeGroups(top, streams, progress);
    } else {
      summarizeAll(top, streams, progress);
    }
  }

  private void summarizeAll(int top, Streams streams, Progress progress) throws IOException {
    int threads = Runtime.getRuntime().availableProcessors();
    Budget budget = new Budget(Long.MAX_VALUE);
    Tally tally = new Tally(budget, threads, KeyCounts.MAX_CAPACITY);
    read(threads, thread -> Feeder.ofAll(tally.table(thread), budget.seed()), streams, progress);
    Summary summary = tally.summary(top);
    progress.close();
    streams.out().text(json.isGiven() ? SummaryJson.of(summary) : SummaryText.of(summary)).flush();
    noteOtherKeys(List.of(summary), streams);
  }

  private void summarizeGroups(int top, Streams streams, Progress progress) throws IOException {
    Groups groups = new Groups();
    read(Groups.MAX_THREADS, thread -> Feeder.ofGroups(groups, thread), streams, progress);
    Grouped grouped = groups.summary(top);
    progress.close();
    streams.out().text(json.isGiven() ? SummaryJson.of(grouped) : GroupedText.of(grouped)).flush();
    noteOtherKeys(grouped.rows().stream().map(Grouped.Row::summary).toList(), streams);
    if (grouped.leftOut().records() > 0) {
      streams.say(GroupedText.leftOut(grouped));
    }
  }

  /** Gives all of the input to feeders, of which each thread makes one from its number. */
  private void read(int threads, IntFunction<Feeder> feeders, Streams streams, Progress progress)
      throws IOException {
    FieldChoice choice = fields.choice(null, groupFields.all());
    KeyRule group = groupFields.isGiven() ? ANY_TEXT : null;
    RecordFormat format = new RecordFormat(choice, input.escaped(), ANY_TEXT, group, Value.NONE);
    Flaws flaws = input.flaws(streams);
    AtomicInteger started = new AtomicInteger();
    try (Inputs opened = input.open(choice, false, streams)) {
      new Pipeline(
              opened,
              flaws,
              BLOCK,
              threads,
              block ->
                  new AnyOrderWorker(
                      block,
                      format,
                      feeders.apply(started.getAndIncrement())::addAll,
                      flaws,
                      progress))
          .run();
    }
  }

  private static void noteOtherKeys(List<Summary> summaries, Streams streams) {
    long others = 0;
    String example = "";
    for (Summary summary : summaries) {
      Summary.Numeric numeric = summary.numeric();
      if (numeric != null) {
        example = others == 0 ? numeric.example() : example;
        others += numeric.others();
      }
    }
    if (others > 0) {
      streams.say(
          "the quantiles leave out %s of the keys, such as '%s', that are not plain numbers"
              .formatted(others, example));
    }
  }
}
