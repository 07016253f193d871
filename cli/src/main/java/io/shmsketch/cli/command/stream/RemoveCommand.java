package io.shmsketch.cli.command.stream;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.ordered.SkipListSet;
import picocli.CommandLine.Command;

/** Removes keys from a sorted set, or from a filter that can forget them. */
@Command(
    name = "remove",
    description = "Removes keys. From a filter, remove only keys that were added.")
public final class RemoveCommand extends StreamCommand {
  private long stuck;

  @Override
  Operation operationOn(Sketch sketch, Output out) {
    if (sketch instanceof SkipListSet set) {
      return batch -> set.removeAll(batch.keys());
    }
    RemovableFilter filter =
        require(
            sketch, RemovableFilter.class, "remove needs a counting-bloom, cuckoo or sorted-set");
    return batch -> {
      if (filter.removeAll(batch.keys()) < batch.size()
          && filter instanceof CountingBloomFilter counting) {
        countStuck(counting, batch.keys());
      }
    };
  }

  /** A key that was not removed is usually absent. One whose counters have lost count stays. */
  private void countStuck(CountingBloomFilter filter, KeyBatch keys) {
    for (int i = 0; i < keys.size(); i++) {
      int copies = filter.approximateCount(keys.array(), keys.offset(i), keys.length(i));
      stuck += copies == CountingBloomFilter.STUCK ? 1 : 0;
    }
  }

  @Override
  void afterInput() {
    if (stuck > 0) {
      throw new Failure(
          "%s of the keys stayed in the filter, because their counters are stuck at %s; rebuild it to drop them (the other lines were applied)"
              .formatted(stuck, CountingBloomFilter.STUCK));
    }
  }

  @Override
  boolean writes() {
    return true;
  }

  @Override
  protected boolean printsAsItGoes() {
    return false;
  }
}
