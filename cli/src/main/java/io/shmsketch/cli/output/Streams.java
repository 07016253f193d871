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
import org.jspecify.annotations.Nullable;

/**
 * The standard streams of a command. They are passed around so that a test can supply its own.
 *
 * @param inherited whether these are the process's own, which {@code /dev/stdin} and the like name
 * @param showsProgress whether standard error is a terminal
 * @param printsToTerminal whether standard output is one
 */
public record Streams(
    InputStream in,
    Output out,
    PrintStream err,
    boolean inherited,
    boolean showsProgress,
    boolean printsToTerminal) {
  private static final Path INPUT = Path.of("/dev/stdin");
  private static final Path OUTPUT = Path.of("/dev/stdout");

  /** Takes streams that are no files and no terminals. */
  public Streams(InputStream in, Output out, PrintStream err) {
    this(in, out, err, false, false, false);
  }

  public static Streams standard() {
    return new Streams(
        new FileInputStream(FileDescriptor.in),
        new Output(new FileOutputStream(FileDescriptor.out).getChannel(), Streams::outputIsPipe),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        true,
        isTerminal("/dev/stderr"),
        isTerminal("/dev/stdout"));
  }

  /** Prints a message to standard error, as one line. It may quote a file name or some input. */
  public void say(String message) {
    err.println(
        (showsProgress ? Progress.ERASE_LINE : "") + "shmsketch: " + Escapes.printable(message));
  }

  /**
   * Fails if the process was started with its input or its output closed. The first file that the
   * JVM keeps open, its own classes, has then taken that stream's place.
   */
  public void requireOpen() {
    Path classes = Path.of(System.getProperty("java.home"), "lib", "modules");
    if (inherited && (isSameFile(INPUT, classes) || isSameFile(OUTPUT, classes))) {
      throw new Failure(
          "standard %s is closed; connect it to /dev/null if it is not wanted"
              .formatted(isSameFile(INPUT, classes) ? "input" : "output"));
    }
  }

  /** Returns whether the output goes to a regular file, or with null to that of the input. */
  public boolean printsTo(@Nullable Path file) {
    return inherited
        && Files.isRegularFile(OUTPUT)
        && isSameFile(OUTPUT, file == null ? INPUT : file);
  }

  private static boolean isSameFile(Path a, Path b) {
    try {
      return Files.isSameFile(a, b);
    } catch (IOException missing) {
      return false;
    }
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
      int kind = (Integer) Files.getAttribute(OUTPUT, "unix:mode") >> 12;
      return kind == 1 || kind == 12; // S_IFIFO, S_IFSOCK
    } catch (IOException unknown) {
      return false;
    }
  }
}
