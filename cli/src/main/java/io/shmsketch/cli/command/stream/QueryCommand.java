package io.shmsketch.cli.command.stream;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.SkipListSet;
import java.util.function.IntFunction;
import picocli.CommandLine.Command;

/** Answers each key with what the sketch knows of it. */
@Command(
    name = "query",
    description = "Prints KEY<TAB>ANSWER: true or false, a count, or a score (false if absent).")
public final class QueryCommand extends StreamCommand {
  /** Looks a batch up, and returns the answer to each of its keys. */
  private interface Lookup {
    IntFunction<String> answers(KeyBatch keys);
  }

  @Override
  Operation operationOn(Sketch sketch, Output out) {
    Lookup lookup = lookup(sketch);
    return batch -> {
      IntFunction<String> answers = lookup.answers(batch.keys());
      for (int i = 0; i < batch.size(); i++) {
        out.escaped(batch.keysAsText(), i).tab().text(answers.apply(i)).endLine();
      }
    };
  }

  @Override
  boolean writes() {
    return false;
  }

  private Lookup lookup(Sketch sketch) {
    if (sketch instanceof MembershipFilter filter) {
      boolean[] present = new boolean[batchSize()];
      return batch -> {
        filter.mightContainEach(batch, present);
        return i -> Boolean.toString(present[i]);
      };
    }
    if (sketch instanceof FrequencySketch counts) {
      long[] estimates = new long[batchSize()];
      return batch -> {
        counts.estimateEach(batch, estimates);
        return i -> Long.toString(estimates[i]);
      };
    }
    SkipListSet set =
        require(sketch, SkipListSet.class, "it knows nothing of single keys; use count");
    return batch ->
        i -> {
          double score = set.score(batch.array(), batch.offset(i), batch.length(i));
          return Double.isNaN(score) ? "false" : Numbers.print(score);
        };
  }
}
