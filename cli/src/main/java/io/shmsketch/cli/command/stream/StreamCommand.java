package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.input.InputOptions;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/**
 * A subcommand that reads keys and applies them to a sketch in batches.
 *
 * <p>It may run for days at the end of a pipe, while somebody replaces the sketch with one of
 * another size or type. So a subclass keeps no sketch. It is asked for a new {@link Operation}
 * whenever the file's name has come to mean another one.
 */
abstract class StreamCommand extends FileCommand {
  /** The size of a batch whose lines are answered, which bounds how far output lags behind. */
  static final int SMALL_BATCH = 512;

  @Parameters(
      index = "1..*",
      paramLabel = "INPUT",
      description = "Files of keys, one per line. With none, or -, standard input.")
  private List<Path> inputs = new ArrayList<>();

  @Mixin private InputOptions input;
  @Mixin KeysOption keys;

  /** Returns what to do with keys for this sketch, or fails if its type does not suit. */
  abstract Operation operationOn(Sketch sketch, Output out);

  /** Returns whether the command changes the sketch. */
  abstract boolean writes();

  /** Returns what follows the key on a line that is meant for this sketch. */
  RecordFormat.Value valueFor(Sketch sketch) {
    return RecordFormat.Value.NONE;
  }

  int batchSize() {
    return SMALL_BATCH;
  }

  /** Runs once all input has been applied. */
  void afterInput() {}

  Follower<Sketch> follow(Streams streams) throws IOException {
    SketchFile sketchFile = SketchFile.at(file);
    return writes() ? sketchFile.follow(Sketch.class) : sketchFile.followReadOnly(Sketch.class);
  }

  final RecordFormat formatFor(Sketch sketch) {
    return RecordFormat.of(sketch, keys.of(sketch, file), input.escaped(), valueFor(sketch));
  }

  @Override
  protected boolean printsAsItGoes() {
    return true;
  }

  @Override
  protected final void run(Streams streams, Progress progress) throws IOException {
    InputOptions.requireReadable(inputs);
    try (Follower<Sketch> follower = follow(streams);
        BatchLoop loop = new BatchLoop(this, follower, streams, progress)) {
      input.forEach(inputs, streams.in(), loop::read);
    }
    afterInput();
  }
}
