package io.shmsketch.server.internal.dispatch;

import io.shmsketch.SketchRetiredException;
import io.shmsketch.server.internal.resp.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;

/** Turns what a command throws into the text of an error reply. */
public final class Failures {
  private Failures() {}

  /** Tells the operator of something that no client can be told. */
  public static void warn(String message) {
    System.getLogger("io.shmsketch.server").log(System.Logger.Level.WARNING, message);
  }

  /** Returns whether the command met a sketch that was being replaced, and may run again. */
  static boolean isRepeatable(Throwable failure) {
    return failure instanceof SketchRetiredException;
  }

  static String replyTo(Throwable failure) {
    if (failure instanceof Refusal refusal) {
      return refusal.text();
    }
    if (failure instanceof InternalError) { // how the JVM reports SIGBUS
      return "ERR a mapped file was truncated, or its storage failed";
    }
    boolean fromLibrary =
        failure instanceof IOException
            || failure instanceof UncheckedIOException
            || failure instanceof IllegalArgumentException
            || failure instanceof IllegalStateException
            || failure instanceof UnsupportedOperationException;
    if (!fromLibrary) {
      warn("a command failed: " + failure);
    }
    return "ERR " + (fromLibrary ? describe(failure) : failure);
  }

  /** Returns a cause in words. Some of the JDK's exceptions carry only a file name. */
  public static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof UncheckedIOException wrapped ? wrapped.getCause() : failure;
    if (cause instanceof FileSystemException file && file.getReason() == null) {
      return file.getMessage() + ": " + file.getClass().getSimpleName();
    }
    return cause == null || cause.getMessage() == null ? failure.toString() : cause.getMessage();
  }
}
