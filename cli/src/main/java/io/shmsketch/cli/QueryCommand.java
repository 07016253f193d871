package io.shmsketch.cli;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import java.util.function.IntFunction;
import picocli.CommandLine.Command;

@Command(
    name = "query",
    description = "Prints KEY<TAB>ANSWER: true or false, a count, or a score (false if absent).")
final class QueryCommand extends LinesCommand {
  /** Looks a batch up, and returns the answer to each of its keys. */
  private interface Lookup {
    IntFunction<String> answers(KeyBatch keys);
  }

  @Override
  void process(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openForReading()) {
      Lookup lookup = lookup(sketch);
      forEachBatch(
          streams,
          progress,
          sketch,
          newBatch(sketch, Batch.Column.NONE, SMALL_BATCH),
          batch -> {
            IntFunction<String> answers = lookup.answers(batch.keys);
            for (int i = 0; i < batch.size(); i++) {
              streams.out().key(batch.texts, i).text("\t").text(answers.apply(i)).endLine();
            }
          });
    }
  }

  private Lookup lookup(Sketch sketch) {
    if (sketch instanceof MembershipFilter filter) {
      boolean[] present = new boolean[SMALL_BATCH];
      return batch -> {
        filter.mightContainEach(batch, present);
        return i -> Boolean.toString(present[i]);
      };
    }
    if (sketch instanceof FrequencySketch counts) {
      long[] estimates = new long[SMALL_BATCH];
      return batch -> {
        counts.estimateEach(batch, estimates);
        return i -> Long.toString(estimates[i]);
      };
    }
    SkipListSet set = as(sketch, SkipListSet.class, "it knows nothing of single keys; use count");
    return batch ->
        i -> {
          double score = set.score(batch.array(), batch.offset(i), batch.length(i));
          return Double.isNaN(score) ? "false" : Numbers.print(score);
        };
  }
}
