package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A command's standard streams.
 *
 * @param showsProgress whether standard error is a terminal
 * @param printsToTerminal whether standard output is one
 */
record Streams(
    InputStream in, Output out, PrintStream err, boolean showsProgress, boolean printsToTerminal) {
  static Streams standard() {
    return new Streams(
        new FileInputStream(FileDescriptor.in),
        new Output(new FileOutputStream(FileDescriptor.out).getChannel(), Streams::outputIsPipe),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        isTerminal("/dev/stderr"),
        isTerminal("/dev/stdout"));
  }

  /** Prints a message to standard error. */
  void say(String message) {
    err.println((showsProgress ? Progress.ERASE_LINE : "") + "shmsketch: " + message);
  }

  private static boolean isTerminal(String stream) {
    try {
      String device = Path.of(stream).toRealPath().toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException notAFile) {
      return false;
    }
  }

  /** The JDK tells a closed pipe from a full disk only in the words of the user's locale. */
  private static boolean outputIsPipe() {
    try {
      int kind = (Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") >> 12;
      return kind == 1 || kind == 12; // S_IFIFO, S_IFSOCK
    } catch (IOException unknown) {
      return false;
    }
  }
}
