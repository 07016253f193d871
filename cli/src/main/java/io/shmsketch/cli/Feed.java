package io.shmsketch.cli;

import io.shmsketch.Sketch;
import io.shmsketch.UpdateRefusedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Passes lines to a handler in batches: when one is full, and whenever the input pauses. A signal
 * ends the process between batches, so a batch that was applied is also printed.
 */
final class Feed implements AutoCloseable {
  private static final int DRAIN_SECONDS = 30;

  private final Streams streams;
  private final Progress progress;
  private final Sketch sketch;
  private final Batch batch;
  private final LinesCommand.Handler handler;
  private final ReentrantLock busy = new ReentrantLock(true);
  private final Thread onSignal = new Thread(this::drain);
  private long done;

  Feed(
      Streams streams,
      Progress progress,
      Sketch sketch,
      Batch batch,
      LinesCommand.Handler handler) {
    this.streams = streams;
    this.progress = progress;
    this.sketch = sketch;
    this.batch = batch;
    this.handler = handler;
    if (!sketch.isReadOnly()) {
      Runtime.getRuntime().addShutdownHook(onSignal);
    }
  }

  void read(String name, LineReader reader) throws IOException {
    try {
      do {
        while (reader.nextLine()) {
          batch.add(reader);
          if (batch.isFull()) {
            handle(name);
          }
        }
        if (reader.wouldWait()) {
          handle(name);
          streams.out().flush();
        }
      } while (reader.fill());
    } catch (IllegalArgumentException badLine) {
      handle(name);
      throw stopped(name + ", line " + reader.number() + ": " + badLine.getMessage());
    }
    handle(name);
  }

  private void handle(String name) throws IOException {
    busy.lock();
    try {
      if (batch.size() > 0) {
        handler.handle(batch);
      }
      done += batch.size();
      progress.advance(batch.size());
      streams.out().flushIfLarge();
    } catch (UpdateRefusedException e) {
      done += e.applied();
      throw stopped(name + ", line " + batch.lineNumbers[e.applied()] + ": " + e.getMessage());
    } catch (HealthGuard.Unhealthy e) {
      done += batch.size();
      throw stopped(
          e.getMessage()
              + "; stopped after line "
              + batch.lineNumbers[batch.size() - 1]
              + " of "
              + name);
    } catch (UncheckedIOException | IllegalStateException e) {
      throw stopped(
          name + ", at or after line " + batch.lineNumbers[0] + ": " + Failure.describe(e));
    } finally {
      batch.clear();
      busy.unlock();
    }
  }

  private Failure stopped(String cause) throws IOException {
    streams.out().flush();
    String what = sketch.isReadOnly() ? "read" : "applied";
    return new Failure(
        cause + " (" + done + (done == 1 ? " line was " : " lines were ") + what + ")");
  }

  /** Takes the lock for good, and closes the sketch so that it is sealed. */
  private void drain() {
    try {
      if (busy.tryLock(DRAIN_SECONDS, TimeUnit.SECONDS)) {
        sketch.close();
      } else {
        streams.say(
            "stopped with " + streams.out().unwrittenLines() + " lines recorded but not printed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(onSignal);
    } catch (IllegalStateException alreadyShuttingDown) {
      // The hook is running, and the process is about to end.
    }
  }
}
