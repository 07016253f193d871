package io.shmsketch.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.text.Escapes;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The standard streams of a command. They are passed around so that a test can supply its own.
 *
 * @param showsProgress whether standard error is a terminal
 * @param printsToTerminal whether standard output is one
 */
public record Streams(
    InputStream in, Output out, PrintStream err, boolean showsProgress, boolean printsToTerminal) {
  public static Streams standard() {
    return new Streams(
        new FileInputStream(FileDescriptor.in),
        new Output(new FileOutputStream(FileDescriptor.out).getChannel(), Streams::outputIsPipe),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        isTerminal("/dev/stderr"),
        isTerminal("/dev/stdout"));
  }

  /** Prints a message to standard error, as one line. It may quote a file name or some input. */
  public void say(String message) {
    err.println(
        (showsProgress ? Progress.ERASE_LINE : "") + "shmsketch: " + Escapes.printable(message));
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
