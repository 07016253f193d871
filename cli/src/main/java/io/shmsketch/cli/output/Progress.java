package io.shmsketch.cli.output;

import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** A status line on the terminal, redrawn every second, that shows that long work is going on. */
public final class Progress implements AutoCloseable {
  static final String ERASE_LINE = "\r\033[K";

  private final PrintStream terminal;
  private final long began = System.nanoTime();
  private final AtomicLong lines = new AtomicLong();
  private volatile String step = "";
  private boolean shown;
  private boolean closed;

  public Progress(PrintStream terminal, boolean visible) {
    this.terminal = terminal;
    if (visible) {
      schedule();
    }
  }

  public void advance(int count) {
    lines.addAndGet(count);
  }

  /** Names the step that follows the reading, such as "building, 40%". */
  public void step(String name) {
    step = ", " + name;
  }

  private void schedule() {
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run).execute(this::show);
  }

  private synchronized void show() {
    if (!closed) {
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began);
      terminal.print(
          ERASE_LINE
              + (lines.get() > 0 ? "%,d lines".formatted(lines.get()) : "working")
              + step
              + ", "
              + seconds
              + " s");
      terminal.flush();
      shown = true;
      schedule();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (shown) {
      shown = false;
      terminal.print(ERASE_LINE);
      terminal.flush();
    }
  }
}
