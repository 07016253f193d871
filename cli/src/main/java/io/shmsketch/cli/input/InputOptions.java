package io.shmsketch.cli.input;

import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;

/** The files of a command's input, how they are spelled, and what to do with a bad record. */
public final class InputOptions {
  private final Argument<Path> files;
  private final Argument<Charset> encoding;
  private final Argument<Boolean> escaped;
  private final Argument<Boolean> skipBad;

  public InputOptions(Usage usage) {
    files =
        usage
            .operand(
                Path.class,
                "INPUT",
                "Files of records, which may be gzipped. With none, or -, standard input.")
            .repeated();
    encoding =
        usage.option(
            Charset.class,
            "--encoding",
            "NAME",
            "Converts the input from this encoding to UTF-8. Otherwise a line is bytes.");
    escaped =
        usage.flag(
            "--escaped", "Reads keys as top, range and query print them, with backslash escapes.");
    skipBad = usage.flag("--skip-bad", "Goes on after a bad record, and says how many it skipped.");
  }

  public boolean namesFiles() {
    return files.isGiven();
  }

  /** Returns a rough count of the lines in the files, without those that come through a pipe. */
  public long guessLines() throws IOException {
    return LineCount.guess(files.all());
  }

  public boolean escaped() {
    return escaped.isGiven();
  }

  public Flaws flaws(Streams streams) {
    return new Flaws(skipBad.isGiven(), streams);
  }

  /** Checks that the files can be read, and returns them ready to be read. */
  public Inputs open(FieldChoice choice, boolean keepsBlanks, Streams streams) throws IOException {
    return new Inputs(
        files.all(), streams, new RecordReader.Rules(choice, encoding.orNull(), keepsBlanks));
  }
}
