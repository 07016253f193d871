package io.shmsketch.cli.input;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Spreads a command's input over the cores, and keeps its order where that matters.
 *
 * <p>Each thread reads a block of records while the others are busy, prepares it on its own, and
 * then waits for its turn to finish it, unless nothing is left to do. A block never moves between
 * threads, so it stays in one core's cache, and memory is one block for each thread. The caller's
 * thread only waits, so that a failure ends the command even while some thread is blocked on a
 * quiet pipe.
 */
public final class Pipeline {
  /** The work of one thread, on whatever its {@link Records} hold at the time. */
  public interface Worker {
    /** Runs beside other threads. */
    void prepare();

    /** Runs for one block at a time, in the order of the input, unless the command has failed. */
    void finish() throws IOException;

    /** Returns false if the block that has been prepared leaves nothing to finish. */
    default boolean needsTurn() {
      return true;
    }
  }

  private final Inputs inputs;
  private final Flaws flaws;
  private final int blockSize;
  private final int maxThreads;
  private final Function<Records, Worker> workers;
  private final Turns finishing = new Turns();

  // These are guarded by this pipeline's lock.
  private int threads;
  private long taken;
  private long finished;
  private boolean ended;
  private boolean halted;
  private @Nullable Throwable failure;

  public Pipeline(
      Inputs inputs,
      Flaws flaws,
      int blockSize,
      int maxThreads,
      Function<Records, Worker> workers) {
    this.inputs = inputs;
    this.flaws = flaws;
    this.blockSize = blockSize;
    this.maxThreads = Math.min(maxThreads, Runtime.getRuntime().availableProcessors());
    this.workers = workers;
  }

  /** Works through all of the input, or throws the first failure of a worker. */
  public synchronized void run() throws IOException {
    startThread();
    try {
      while (halted || finished < taken || (!ended && failure == null)) {
        wait();
      }
    } catch (InterruptedException e) {
      ended = true;
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted");
    }
    flaws.reportSkipped();
    if (failure instanceof IOException e) {
      throw e;
    }
    if (failure instanceof RuntimeException e) {
      throw e;
    }
    if (failure != null) {
      throw (Error) failure;
    }
  }

  /**
   * Takes no more blocks, for a process that is about to end, and waits for those that have been
   * taken. Returns false if they are not finished in time. After this, {@link #run} never returns.
   */
  public synchronized boolean halt(int seconds) throws InterruptedException {
    halted = true;
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    while (finished < taken && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return finished == taken;
  }

  private void startThread() {
    Thread thread = new Thread(this::work, "shmsketch-input");
    thread.setDaemon(true);
    thread.start();
    threads++;
  }

  private void work() {
    try {
      Records records = new Records(blockSize);
      Worker worker = workers.apply(records);
      for (long block; (block = take(records)) >= 0; ) {
        process(worker, records, block);
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  /** Reads a block and returns its number, or returns -1 if there is nothing more to do. */
  private long take(Records records) {
    synchronized (inputs) { // so that blocks are numbered in the order in which they were read
      boolean read = isRunning() && inputs.read(records);
      synchronized (this) {
        if (!read || !isRunning()) {
          ended = true;
          notifyAll();
          return -1;
        }
        if (taken > 0 && threads < maxThreads) { // a small input needs only one
          startThread();
        }
        return taken++;
      }
    }
  }

  private void process(Worker worker, Records records, long block) {
    Throwable failed = null;
    long strayLine = 0;
    try {
      worker.prepare();
      strayLine = flaws.findStrayBytes(records);
    } catch (RuntimeException | Error e) {
      failed = e;
    }
    if (failed != null || strayLine > 0 || worker.needsTurn()) {
      finishing.await(block);
      finish(worker, records, failed, strayLine);
    }
    finishing.pass(block);
    synchronized (this) {
      finished++;
      if (!isRunning()) {
        notifyAll();
      }
    }
  }

  private void finish(Worker worker, Records records, @Nullable Throwable failed, long strayLine) {
    try {
      if (failed != null) {
        fail(failed);
      }
      if (!hasFailed()) {
        flaws.noteStrayBytes(records.input, strayLine);
        worker.finish();
      }
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    }
  }

  private synchronized boolean isRunning() {
    return !ended && !halted && failure == null;
  }

  private synchronized boolean hasFailed() {
    return failure != null;
  }

  private synchronized void fail(Throwable cause) {
    failure = failure == null ? cause : failure;
    notifyAll();
  }
}
