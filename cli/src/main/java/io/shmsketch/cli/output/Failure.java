package io.shmsketch.cli.output;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.function.Function;

/** Ends a command with a message for the user and an exit status, and with no stack trace. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The exit status of a command that failed. */
  public static final int FAILED = 1;

  /** The exit status after a mistake in the arguments. */
  public static final int USAGE = 2;

  private final int status;

  public Failure(String message) {
    this(message, FAILED);
  }

  private Failure(String message, int status) {
    super(message);
    this.status = status;
  }

  public static Failure usage(String message) {
    return new Failure(message, USAGE);
  }

  /** Converts an option's value, and blames the option if that fails. */
  public static <T> T parseOption(String option, String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw usage((option.length() == 1 ? "-" : "--") + option + ": " + e.getMessage());
    }
  }

  /** Returns the exit status of a command that ended with an exception. */
  public static int statusOf(Exception e) {
    return e instanceof Failure failure ? failure.status : FAILED;
  }

  /** Returns an exception's cause in words. Some of the JDK's carry only a file name. */
  public static String describe(Exception e) {
    Exception cause = e instanceof UncheckedIOException unchecked ? unchecked.getCause() : e;
    if (cause instanceof FileSystemException file && file.getReason() == null) {
      if (file instanceof NoSuchFileException) {
        return file.getMessage() + ": no such file";
      }
      return file.getMessage()
          + ": "
          + (file instanceof AccessDeniedException
              ? "permission denied"
              : file.getClass().getSimpleName());
    }
    return cause == null || cause.getMessage() == null ? e.toString() : cause.getMessage();
  }
}
