package io.shmsketch.cli.input;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Streams;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A command's inputs, one after the other. A dash, or an empty list, means standard input. */
public final class Inputs implements Closeable {
  static final Path STANDARD_INPUT = Path.of("-");

  private final Iterator<Path> files;
  private final InputStream standardInput;
  private final RecordReader.Rules rules;
  private @Nullable RecordReader reader;
  private volatile @Nullable InputStream file;

  /** Checks every file, so that a misspelled name stops a command before it changes anything. */
  Inputs(List<Path> files, Streams streams, RecordReader.Rules rules) throws IOException {
    List<Path> all = files.isEmpty() ? List.of(STANDARD_INPUT) : files;
    for (Path input : all) {
      boolean standard = input.equals(STANDARD_INPUT);
      if (!standard) {
        requireReadable(input);
      }
      if (streams.printsTo(standard ? null : input)) { // The command would read what it prints.
        throw new Failure((standard ? "standard input" : input) + " is also the output");
      }
    }
    this.files = all.iterator();
    this.standardInput = streams.in();
    this.rules = rules;
  }

  private static void requireReadable(Path input) throws IOException {
    if (Files.readAttributes(input, BasicFileAttributes.class).isDirectory()) {
      throw new FileSystemException(input.toString(), null, "it is a directory");
    }
    if (!Files.isReadable(input)) {
      throw new AccessDeniedException(input.toString());
    }
  }

  /** Fills {@code records} from one input, or returns false if all have been read. */
  synchronized boolean read(Records records) {
    while (reader == null || !reader.read(records)) {
      close();
      if (!files.hasNext()) {
        return false;
      }
      Path next = files.next();
      reader =
          next.equals(STANDARD_INPUT)
              ? new RecordReader("standard input", () -> standardInput, rules)
              : new RecordReader(next.toString(), () -> open(next), rules);
    }
    return true;
  }

  /** Unlike a channel's stream, this one can tell whether a named pipe has bytes waiting. */
  private InputStream open(Path input) throws IOException {
    InputStream opened = new FileInputStream(input.toFile());
    file = opened;
    return opened;
  }

  @Override
  public void close() {
    InputStream opened = file;
    try {
      if (opened != null) {
        opened.close();
      }
    } catch (IOException harmless) {
      // Nothing was written, so nothing is lost.
    }
  }
}
