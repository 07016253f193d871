package io.shmsketch.cli.input;

import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say how a command's input is spelled, and what to do with a bad record. */
public final class InputOptions {
  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      converter = Encodings.class,
      description = "Converts the input from this encoding to UTF-8. Otherwise a line is bytes.")
  private @Nullable Charset encoding;

  @Option(
      names = "--escaped",
      description = "Reads keys as top, range and query print them, with backslash escapes.")
  private boolean escaped;

  @Option(
      names = "--skip-bad",
      description = "Goes on after a bad record, and says how many it skipped.")
  private boolean skipBad;

  /** Picocli's own converter would show the user the name of a Java exception. */
  static final class Encodings implements ITypeConverter<Charset> {
    @Override
    public Charset convert(String name) {
      try {
        return Charset.forName(name);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException("'" + name + "' is not a known encoding");
      }
    }
  }

  public boolean escaped() {
    return escaped;
  }

  public Flaws flaws(Streams streams) {
    return new Flaws(skipBad, streams);
  }

  /** Checks that the files can be read, and returns them ready to be read. */
  public Inputs open(List<Path> files, FieldChoice choice, boolean keepsBlanks, Streams streams)
      throws IOException {
    return new Inputs(files, streams.in(), new RecordReader.Rules(choice, encoding, keepsBlanks));
  }
}
