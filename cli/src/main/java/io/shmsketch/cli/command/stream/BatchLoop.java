package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.cli.input.BadRecordException;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.LineReader;
import io.shmsketch.cli.input.Records;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.store.Follower;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Carries a command's input to the sketch that its file holds at the time. A batch goes when it is
 * full, and whenever the input pauses, so that a slow pipe gets its answers at once.
 *
 * <p>A signal such as SIGTERM ends a writing process only between batches. Otherwise {@code dedup}
 * could record lines and never print them.
 */
final class BatchLoop implements AutoCloseable {
  private static final int SIGNAL_WAIT_SECONDS = 30;

  /** One sketch, with the parser and the operation that were made for it. */
  private record Target(Sketch sketch, Batch batch, Operation operation) {}

  private final StreamCommand command;
  private final Follower<Sketch> follower;
  private final Streams streams;
  private final Progress progress;
  private final Records pending;
  private final ReentrantLock inBatch = new ReentrantLock(true);
  private final Thread onSignal = new Thread(this::stopBetweenBatches);
  private Target target;
  private long done;

  BatchLoop(StreamCommand command, Follower<Sketch> follower, Streams streams, Progress progress) {
    this.command = command;
    this.follower = follower;
    this.streams = streams;
    this.progress = progress;
    this.pending = new Records(command.batchSize());
    this.target = targetFor(follower.get());
    if (command.writes()) {
      Runtime.getRuntime().addShutdownHook(onSignal);
    }
  }

  /** Applies one input to its end, or up to the first line that is bad or refused. */
  void read(String name, LineReader reader) throws IOException {
    try {
      do {
        while (reader.moveLinesTo(pending)) {
          applyPending(name);
        }
        if (reader.wouldWait()) {
          applyPending(name);
          streams.out().flush();
        }
      } while (reader.fill());
    } catch (BadRecordException bad) {
      applyPending(name);
      throw stoppedAt(name, bad.lineNumber(), bad);
    }
    applyPending(name);
  }

  private void applyPending(String name) throws IOException {
    inBatch.lock();
    try {
      while (pending.size() > 0) {
        followReplacement(name);
        int count = applyToTarget(name);
        pending.removeFirst(count);
        done += count;
        progress.advance(count);
      }
      streams.out().flushIfLarge();
    } finally {
      inBatch.unlock();
    }
  }

  private void followReplacement(String name) throws IOException {
    try {
      Sketch current = follower.get();
      if (!current.equals(target.sketch)) {
        target = targetFor(current);
      }
    } catch (Failure | UncheckedIOException | IllegalStateException e) {
      throw stoppedAt(name, pending.lineNumber(0), e);
    }
  }

  private Target targetFor(Sketch sketch) {
    Operation operation = command.operationOn(sketch, streams.out());
    return new Target(sketch, new Batch(pending, command.formatFor(sketch)), operation);
  }

  /**
   * Returns how many pending records are done with, which is all unless the sketch was replaced.
   */
  private int applyToTarget(String name) throws IOException {
    BadRecordException bad = target.batch.parse();
    try {
      target.operation.apply(target.batch);
    } catch (SketchRetiredException replaced) {
      return target.operation.doneBeforeReplace();
    } catch (UpdateRefusedException e) {
      done += e.applied();
      throw stoppedAt(name, pending.lineNumber(e.applied()), e);
    } catch (UncheckedIOException | IllegalStateException e) {
      throw stopped(name + ", at or after line " + pending.lineNumber(0), e);
    }
    if (bad != null) {
      done += target.batch.size();
      throw stoppedAt(name, bad.lineNumber(), bad);
    }
    return target.batch.size();
  }

  private Failure stoppedAt(String name, long lineNumber, Exception cause) throws IOException {
    return stopped(name + ", line " + lineNumber, cause);
  }

  private Failure stopped(String place, Exception cause) throws IOException {
    streams.out().flush();
    return new Failure(
        "%s: %s (%s %s %s)"
            .formatted(
                place,
                Failure.describe(cause),
                done,
                done == 1 ? "line was" : "lines were",
                command.writes() ? "applied" : "read"));
  }

  /** Takes the lock for good, and closes the sketch so that its checksum is brought up to date. */
  private void stopBetweenBatches() {
    try {
      if (inBatch.tryLock(SIGNAL_WAIT_SECONDS, TimeUnit.SECONDS)) {
        follower.close();
      } else {
        streams.say(
            "stopped in the middle of a batch; at least "
                + streams.out().unwrittenLines()
                + " recorded lines were not printed");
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
