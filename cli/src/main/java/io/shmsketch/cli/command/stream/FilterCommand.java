package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Output;
import io.shmsketch.membership.MembershipFilter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Passes on, unchanged, the lines that a filter may hold or those that it surely does not. */
@Command(name = "filter", description = "Prints the lines that may be present.")
public final class FilterCommand extends StreamCommand {
  @Option(
      names = {"-v", "--invert"},
      description = "Prints the lines that are surely absent.")
  private boolean invert;

  @Override
  Operation operationOn(Sketch sketch, Output out) {
    MembershipFilter filter =
        require(sketch, MembershipFilter.class, "filter needs a Bloom or cuckoo filter");
    boolean[] present = new boolean[batchSize()];
    return batch -> {
      filter.mightContainEach(batch.keys(), present);
      for (int i = 0; i < batch.size(); i++) {
        if (present[i] != invert) {
          out.verbatim(batch.records(), i).endLine();
        }
      }
    };
  }

  @Override
  boolean writes() {
    return false;
  }
}
