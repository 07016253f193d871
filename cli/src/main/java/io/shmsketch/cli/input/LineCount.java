package io.shmsketch.cli.input;

import io.shmsketch.cli.text.Bytes;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Guesses how many lines a command's input has, before it is read. */
final class LineCount {
  private static final int SAMPLE_BYTES = 1 << 14;

  private LineCount() {}

  /**
   * Goes by the size of each file and the lines at its start. A pipe cannot be read twice, so it
   * counts as empty, and the guess for a compressed file is far too low.
   */
  static long guess(List<Path> inputs) throws IOException {
    long lines = 0;
    for (Path input : inputs) {
      if (!input.equals(Inputs.STANDARD_INPUT) && Files.isRegularFile(input)) {
        lines += (long) (linesPerByte(input) * (double) Files.size(input));
      }
    }
    return lines;
  }

  private static double linesPerByte(Path file) throws IOException {
    if (Files.size(file) < SAMPLE_BYTES) { // It hardly counts, and a file of the kernel may block.
      return 0;
    }
    byte[] sample = new byte[SAMPLE_BYTES];
    try (InputStream in = new FileInputStream(file.toFile())) {
      int length = in.readNBytes(sample, 0, sample.length);
      int lines = 0;
      for (int at = 0; (at = Bytes.indexOf('\n', sample, at, length)) < length; at++) {
        lines++;
      }
      return (double) lines / SAMPLE_BYTES;
    }
  }
}
