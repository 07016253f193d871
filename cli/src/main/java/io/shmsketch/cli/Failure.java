package io.shmsketch.cli;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Ends a command with a message for the user, and no stack trace. */
final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;

  Failure(String message) {
    this(message, Main.FAILED);
  }

  private Failure(String message, int status) {
    super(message);
    this.status = status;
  }

  static Failure usage(String message) {
    return new Failure(message, Main.USAGE);
  }

  /** Returns an exception's cause in words. Some of the JDK's carry only a file name. */
  static String describe(Exception e) {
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
