package io.shmsketch.cli.input;

import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives blocks to a sink as soon as they are parsed, for a command whose result does not depend on
 * their order, and is dropped if it fails. Only bad records are told in the order of the input.
 */
public final class AnyOrderWorker implements Pipeline.Worker {
  private final Records block;
  private final Batch batch;
  private final Consumer<Batch> sink;
  private final Flaws flaws;
  private final Progress progress;
  private @Nullable BadRecord firstSkipped;
  private @Nullable BadRecord fatal;
  private int skipped;
  private int taken;

  public AnyOrderWorker(
      Records block, RecordFormat format, Consumer<Batch> sink, Flaws flaws, Progress progress) {
    this.block = block;
    this.batch = new Batch(block, format);
    this.sink = sink;
    this.flaws = flaws;
    this.progress = progress;
  }

  @Override
  public void prepare() {
    firstSkipped = null;
    skipped = 0;
    taken = 0;
    while (fatal == null && taken + skipped < block.size()) {
      batch.parse(taken + skipped, block.size());
      sink.accept(batch);
      taken += batch.size();
      reject(batch.bad());
    }
    reject(block.problem());
    progress.advance(taken);
  }

  @Override
  public boolean needsTurn() {
    return firstSkipped != null || fatal != null;
  }

  private void reject(@Nullable BadRecord bad) {
    if (bad == null || fatal != null) {
      return;
    }
    if (flaws.maySkip(bad)) {
      firstSkipped = skipped++ == 0 ? bad : firstSkipped;
    } else {
      fatal = bad;
    }
  }

  @Override
  public void finish() {
    if (firstSkipped != null) {
      flaws.skipped(firstSkipped, skipped);
    }
    if (fatal != null) {
      throw new Failure(fatal.describe());
    }
  }
}
