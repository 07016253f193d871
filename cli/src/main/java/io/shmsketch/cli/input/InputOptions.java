package io.shmsketch.cli.input;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say how a command's input is written, and the opening of that input. */
public final class InputOptions {
  private static final Path STANDARD_INPUT = Path.of("-");

  /** Reads one input to its end. */
  public interface Consumer {
    void read(String name, LineReader reader) throws IOException;
  }

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      converter = Encodings.class,
      description = "The encoding of the input (UTF-8).")
  private Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--escaped",
      description = "Reads keys as top, range and query print them, with backslash escapes.")
  private boolean escaped;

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

  /**
   * Checks every input file, so that a misspelled name stops a command before it changes anything.
   */
  public static void requireReadable(List<Path> inputs) throws IOException {
    for (Path input : inputs) {
      if (input.equals(STANDARD_INPUT)) {
        continue;
      }
      if (Files.readAttributes(input, BasicFileAttributes.class).isDirectory()) {
        throw new FileSystemException(input.toString(), null, "it is a directory");
      }
      if (!Files.isReadable(input)) {
        throw new AccessDeniedException(input.toString());
      }
    }
  }

  /** Opens the inputs one after the other. A dash, or an empty list, means standard input. */
  public void forEach(List<Path> inputs, InputStream standardInput, Consumer consumer)
      throws IOException {
    for (Path input : inputs.isEmpty() ? List.of(STANDARD_INPUT) : inputs) {
      if (input.equals(STANDARD_INPUT)) {
        consumer.read("standard input", new LineReader(standardInput, encoding));
      } else {
        // Unlike a channel's stream, this one can tell whether a named pipe has bytes waiting.
        try (InputStream in = new FileInputStream(input.toFile())) {
          consumer.read(input.toString(), new LineReader(in, encoding));
        }
      }
    }
  }
}
