package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.cli.input.BadRecord;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.Flaws;
import io.shmsketch.cli.input.Inputs;
import io.shmsketch.cli.input.Pipeline;
import io.shmsketch.cli.input.Records;
import io.shmsketch.cli.input.field.CsvHeader;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.kind.Rows;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.store.Follower;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Carries a command's input to the sketch that its file holds at the time. Blocks of records are
 * parsed on several cores, and then applied and printed one at a time, in order.
 *
 * <p>A line that {@code dedup} has recorded is never new again. So a thread writes its block's
 * output before it takes another, and a signal such as SIGTERM ends a writer only between blocks.
 */
final class BatchLoop {
  private static final int SIGNAL_WAIT_SECONDS = 30;

  /** More threads would only wait for their turns. Each can be one block ahead of the output. */
  static final int THREADS = Math.min(4, Runtime.getRuntime().availableProcessors());

  private final StreamCommand command;
  private final FieldChoice choice;
  private final Follower<Sketch> follower;
  private final Flaws flaws;
  private final Streams streams;
  private final Output out;
  private final Progress progress;
  private final GrowthWarning growthWarning;
  private volatile Target target;

  // Only the thread whose turn it is uses these.
  private @Nullable CsvHeader printedHeader;
  private long done;
  private String lastInput = "";
  private long lastLine;
  private long stuck;

  BatchLoop(
      StreamCommand command,
      FieldChoice choice,
      Follower<Sketch> follower,
      Flaws flaws,
      Streams streams,
      Progress progress) {
    this.command = command;
    this.choice = choice;
    this.follower = follower;
    this.flaws = flaws;
    this.streams = streams;
    this.out = streams.out();
    this.progress = progress;
    this.target = command.targetFor(follower.get(), choice);
    this.growthWarning = command.growthWarning(target.sketch(), streams);
  }

  /**
   * Applies the input to its end, or up to the first record that is bad or refused. Returns the
   * number of keys that could not be removed.
   */
  long run(Inputs inputs) throws IOException {
    Pipeline pipeline = new Pipeline(inputs, flaws, command.batchSize(), THREADS, Worker::new);
    Thread onSignal = new Thread(() -> stopBetweenBlocks(pipeline));
    if (target.operation().writes()) {
      Runtime.getRuntime().addShutdownHook(onSignal);
    }
    try {
      pipeline.run();
      return stuck;
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(onSignal);
      } catch (IllegalStateException alreadyShuttingDown) {
        // The hook is running, and the process is about to end.
      }
    }
  }

  /** Closes the sketch, so that its checksum is brought up to date, and says where to resume. */
  private void stopBetweenBlocks(Pipeline pipeline) {
    try {
      if (pipeline.halt(SIGNAL_WAIT_SECONDS)) {
        follower.close();
        if (done > 0) {
          streams.say(withCount("stopped by a signal after " + lastInput + ", line " + lastLine));
        }
      } else {
        streams.say(
            "stopped in the middle of a batch; at least "
                + out.unwrittenLines()
                + " recorded lines were not printed");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private final class Worker implements Pipeline.Worker {
    private final Records records;
    private final Rows rows = new Rows(command.batchSize(), growthWarning);
    private Target parsedFor;
    private Batch batch;

    Worker(Records records) {
      this.records = records;
      aimAt(target);
    }

    private void aimAt(Target next) {
      parsedFor = next;
      batch = new Batch(records, next.format());
    }

    @Override
    public void prepare() {
      parseFrom(0);
    }

    private void parseFrom(int first) {
      batch.parse(first, records.size());
      rows.load(batch);
    }

    @Override
    public void finish() throws IOException {
      try {
        printHeader();
        applyAll();
        if (records.size() > 0) {
          lastInput = records.input();
          lastLine = records.lineNumber(records.size() - 1);
        }
        BadRecord problem = records.problem();
        if (problem != null) {
          reject(problem);
        }
        flush();
      } finally {
        target.sketch().releaseWriter(); // the next block may be another thread's
      }
    }

    private void applyAll() throws IOException {
      for (int next = 0; next < records.size(); next += applyFrom(next)) {
        Target current = follow(next);
        if (!current.sketch().equals(parsedFor.sketch())) {
          aimAt(current);
          parseFrom(next);
        } else if (next > 0) {
          parseFrom(next);
        }
      }
    }

    private void printHeader() throws IOException {
      byte[] line = records.headerLine();
      if (line == null || !command.passesRecordsOn()) {
        return;
      }
      if (printedHeader == null) {
        printedHeader = records.header();
        out.bytes(line, 0, line.length);
      } else if (!CsvHeader.same(printedHeader, records.header())) {
        throw stopped(records.input() + ": its header differs from that of the first input");
      }
    }

    private Target follow(int next) throws IOException {
      try {
        Sketch current = follower.get();
        if (!current.equals(target.sketch())) {
          target = command.targetFor(current, choice);
        }
        return target;
      } catch (Failure | UncheckedIOException | IllegalStateException e) {
        throw stoppedAt(next, e);
      }
    }

    /** Applies the batch, which starts at {@code first}. Returns how many records are done with. */
    private int applyFrom(int first) throws IOException {
      RuntimeException failure = null;
      try {
        parsedFor.operation().apply(parsedFor.sketch(), rows);
      } catch (RuntimeException e) {
        failure = e;
      }
      int count = rows.done();
      print(count);
      if (failure instanceof SketchRetiredException) {
        return count;
      }
      if (failure != null && !(failure instanceof IllegalArgumentException)) {
        throw stoppedAt(first + count, failure);
      }
      BadRecord bad = failure == null ? batch.bad() : batch.blame(count, failure);
      if (bad == null) {
        return count;
      }
      reject(bad);
      return count + 1;
    }

    private void print(int count) {
      if (command.coprocess.isGiven()) {
        for (int row = 0; row < count; row++) {
          out.text(parsedFor.operation().answer(rows, row)).endLine();
        }
      } else {
        command.print(parsedFor.operation(), batch, rows, count, out);
      }
      done += count;
      progress.advance(count);
      stuck += rows.stuck();
    }

    private void reject(BadRecord bad) throws IOException {
      if (command.coprocess.isGiven() && bad.skippable()) {
        out.text("error: " + Escapes.printable(bad.cause())).endLine();
      } else if (flaws.maySkip(bad)) {
        flaws.skipped(bad, 1);
      } else {
        throw stopped(bad.describe());
      }
    }

    private Failure stoppedAt(int index, Exception cause) throws IOException {
      return stopped(
          "%s, line %s: %s"
              .formatted(records.input(), records.lineNumber(index), Failure.describe(cause)));
    }
  }

  private Failure stopped(String message) throws IOException {
    flush();
    return new Failure(withCount(message));
  }

  private String withCount(String message) {
    return "%s (%s %s %s %s)"
        .formatted(
            message,
            done,
            (choice.syntax() == FieldChoice.Syntax.CSV ? "record" : "line")
                + (done == 1 ? "" : "s"),
            done == 1 ? "was" : "were",
            target.operation().writes() ? "applied" : "read");
  }

  private void flush() throws IOException {
    try {
      out.flush();
    } catch (IOException e) {
      if (!target.operation().writes()) {
        throw e;
      }
      // A pipe accepts lines before they are read, so only a lower bound is known.
      throw new Failure(
          "%s; at least %s of the recorded lines did not reach its reader, and earlier ones may not have"
              .formatted(e.getMessage(), out.unwrittenLines()));
    }
  }
}
