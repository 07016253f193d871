package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import picocli.CommandLine.Command;

/**
 * Passes on each line that no process has added to the filter before. A recorded line is never new
 * again, so every batch is printed before the next one is recorded.
 */
@Command(
    name = "dedup",
    description =
        "Adds keys, and prints each line that was new. Creates a growing filter if FILE is missing.")
public final class DedupCommand extends StreamCommand {
  private static final long INITIAL_CAPACITY = 1_000_000;
  private static final double FPP = 1e-9;

  @Override
  Operation operationOn(Sketch sketch, Output out) {
    return new PrintNew(
        require(sketch, DedupFilter.class, "dedup needs a bloom or growing-bloom filter"), out);
  }

  @Override
  boolean writes() {
    return true;
  }

  @Override
  Follower<Sketch> follow(Streams streams) throws IOException {
    try {
      return super.follow(streams);
    } catch (NoSuchFileException missing) {
      SketchFile.at(file)
          .openOrCreate(keys.declare(GrowingBloomFilter.spec(INITIAL_CAPACITY, FPP)))
          .close();
      streams.say(
          "created %s, a growing Bloom filter with a false-positive rate of %s"
              .formatted(file, Numbers.print(FPP)));
      return super.follow(streams);
    }
  }

  private static final class PrintNew implements Operation {
    private final DedupFilter filter;
    private final Output out;
    private final boolean[] added = new boolean[SMALL_BATCH];
    private int afterLastPrinted;

    PrintNew(DedupFilter filter, Output out) {
      this.filter = filter;
      this.out = out;
    }

    @Override
    public void apply(Batch batch) {
      Arrays.fill(added, false);
      try {
        filter.addEach(batch.keys(), added);
      } finally {
        print(batch); // a batch that failed part of the way has recorded lines too
      }
    }

    @Override
    public int doneBeforeReplace() {
      return afterLastPrinted;
    }

    private void print(Batch batch) {
      afterLastPrinted = 0;
      for (int i = 0; i < batch.size(); i++) {
        if (added[i]) {
          out.verbatim(batch.records(), i).endLine();
          afterLastPrinted = i + 1;
        }
      }
      try {
        out.flush();
      } catch (IOException e) {
        // A pipe accepts lines before they are read, so only a lower bound is known.
        throw new Failure(
            "%s; at least %s of the recorded lines did not reach its reader, and earlier ones may not have"
                .formatted(e.getMessage(), out.unwrittenLines()));
      }
    }
  }
}
