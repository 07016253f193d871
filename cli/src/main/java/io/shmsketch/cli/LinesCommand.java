package io.shmsketch.cli;

import io.shmsketch.Sketch;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that reads keys, a line each, and handles them in batches. */
abstract class LinesCommand extends FileCommand {
  static final int SMALL_BATCH = 512;

  private static final String STANDARD_INPUT = "-";

  @Parameters(
      index = "1..*",
      paramLabel = "INPUT",
      description = "Files of keys, one per line. With none, or -, standard input.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of the input (UTF-8).")
  private String encoding = "UTF-8";

  @Mixin KeysOption keys;

  /** What a command does with its batches. */
  interface Handler {
    void handle(Batch batch) throws IOException;
  }

  /** Opens the sketch, and calls {@link #forEachBatch}. */
  abstract void process(Streams streams, Progress progress) throws IOException;

  @Override
  final void run(Streams streams, Progress progress) throws IOException {
    charset();
    for (String input : inputs) { // before anything changes
      if (!input.equals(STANDARD_INPUT)) {
        Path path = Path.of(input);
        if (Files.readAttributes(path, BasicFileAttributes.class).isDirectory()) {
          throw new Failure(input + ": it is a directory");
        }
        if (!Files.isReadable(path)) {
          throw new AccessDeniedException(input);
        }
      }
    }
    process(streams, progress);
  }

  @Override
  boolean printsAsItGoes() {
    return true;
  }

  final Batch newBatch(Sketch sketch, Batch.Column column, int maxLines) {
    return new Batch(sketch, keys.of(sketch, file), column, maxLines);
  }

  final void forEachBatch(
      Streams streams, Progress progress, Sketch sketch, Batch batch, Handler handler)
      throws IOException {
    try (Feed feed = new Feed(streams, progress, sketch, batch, handler)) {
      for (String input : inputs.isEmpty() ? List.of(STANDARD_INPUT) : inputs) {
        if (input.equals(STANDARD_INPUT)) {
          feed.read("standard input", new LineReader(streams.in(), charset()));
        } else {
          try (InputStream in = new FileInputStream(input)) {
            feed.read(input, new LineReader(in, charset()));
          }
        }
      }
    }
  }

  private Charset charset() {
    try {
      return Charset.forName(encoding);
    } catch (IllegalArgumentException e) {
      throw Failure.usage("--encoding: '" + encoding + "' is not a known encoding");
    }
  }
}
