package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.GroupKeysOption;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.FieldOptions;
import io.shmsketch.cli.input.InputOptions;
import io.shmsketch.cli.input.Inputs;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.kind.Operation;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.kind.Verb;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A subcommand that reads keys and applies them to a sketch in batches.
 *
 * <p>It may run for days at the end of a pipe, while somebody replaces the sketch with one of
 * another size or type. So a subclass keeps no sketch, and only names its {@link Verb}.
 */
abstract class StreamCommand extends FileCommand {
  /** How many lines all threads together may have applied and not yet answered. */
  private static final int MAX_LINES_AHEAD = 8192;

  private final FieldOptions fields = new FieldOptions(usage);

  private final Argument<String> groupFields =
      usage
          .option("--group-field", "F", "The field that is the group, for a per-key sketch.")
          .repeated();

  final InputOptions input = new InputOptions(usage);
  final KeysOption keys = new KeysOption(usage);
  final GroupKeysOption groupKeys = new GroupKeysOption(usage);

  final Argument<Boolean> coprocess =
      usage.flag(
          "--coprocess",
          "Prints exactly one line for each line: its answer alone, or 'error: CAUSE' if it is blank or bad.");

  StreamCommand(String description) {
    super(description);
  }

  abstract Verb verb();

  /** Appends the output for the first {@code count} rows of a batch, which have been applied. */
  abstract void print(Operation operation, Batch batch, Rows rows, int count, Output out);

  /** Returns whether the output is records of the input, so that it needs their CSV header. */
  boolean passesRecordsOn() {
    return false;
  }

  /** Returns the field that the user has named for the weight or score. */
  @Nullable String numberField() {
    return null;
  }

  int batchSize() {
    return MAX_LINES_AHEAD / BatchLoop.THREADS;
  }

  /** Runs once all input has been applied, given the number of keys that could not be removed. */
  void afterInput(long stuck) {}

  @Override
  protected boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    FieldChoice choice = fields.choice(numberField(), groupFields.all());
    if (coprocess.isGiven() && choice.syntax() == FieldChoice.Syntax.CSV) {
      throw Failure.usage("--coprocess does not go with --csv, whose records may span lines");
    }
    try (Inputs opened = input.open(choice, coprocess.isGiven(), streams);
        Follower<Sketch> follower = follow(choice, streams)) {
      afterInput(
          new BatchLoop(this, choice, follower, input.flaws(streams), streams, progress)
              .run(opened));
    }
  }

  /** Asks for no more access than is needed. Only a rate limiter is changed by {@code filter}. */
  Follower<Sketch> follow(FieldChoice choice, Streams streams) throws IOException {
    if (verb() == Verb.QUERY || verb() == Verb.FILTER) {
      Follower<Sketch> reader = SketchFile.at(file()).followReadOnly(Sketch.class);
      Operation operation = Kind.of(reader.get().spec()).operation(verb());
      if (operation == null || !operation.writes()) {
        return reader;
      }
      reader.close();
    }
    return SketchFile.at(file()).follow(Sketch.class);
  }

  final GrowthWarning growthWarning(Sketch atStart, Streams streams) {
    return new GrowthWarning(file(), atStart, streams);
  }

  /** Works out what to do with records for a sketch, or fails if its type does not suit. */
  final Target targetFor(Sketch sketch, FieldChoice choice) {
    Kind<?> kind = Kind.of(sketch.spec());
    Operation operation = require(kind, kind.operation(verb()), verb().needs());
    SketchSpec<?> map = kind.groupSpec();
    return new Target(
        sketch,
        operation,
        new RecordFormat(
            choice,
            input.escaped(),
            kind.key(spec -> keys.of(spec, file())),
            map == null ? null : Kind.keyOf(map, groupKeys.of(map, file())),
            operation.value()));
  }
}
