package io.shmsketch.cli.output;

import java.text.MessageFormat;
import java.util.ResourceBundle;
import org.jspecify.annotations.Nullable;

/**
 * Shows the user what the library logs, for example that it restored a file or set one aside.
 *
 * <p>The JDK finds this class as a service when a logger is first asked for. Its own logging would
 * print a date and a class name with each message, and would slow down the start of every command.
 */
public final class LibraryNotices extends System.LoggerFinder {
  @Override
  public System.Logger getLogger(String name, Module module) {
    return new StandardError(name);
  }

  private record StandardError(String name) implements System.Logger {
    @Override
    public String getName() {
      return name;
    }

    @Override
    public boolean isLoggable(Level level) {
      return level.getSeverity() >= Level.INFO.getSeverity();
    }

    @Override
    public void log(
        Level level, @Nullable ResourceBundle bundle, String message, @Nullable Throwable cause) {
      if (isLoggable(level)) {
        Streams.standard()
            .say(cause instanceof Exception e ? message + ": " + Failure.describe(e) : message);
      }
    }

    @Override
    public void log(
        Level level, @Nullable ResourceBundle bundle, String format, Object @Nullable ... values) {
      boolean plain = values == null || values.length == 0;
      log(level, bundle, plain ? format : MessageFormat.format(format, values), (Throwable) null);
    }
  }
}
