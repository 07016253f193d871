package io.shmsketch.cli.command.summarize;

import io.shmsketch.KeyBatch;
import io.shmsketch.cli.input.Batch;
import io.shmsketch.cli.input.KeyRanges;
import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Puts one thread's keys into its tables. It goes a run of keys at a time, and starts all of a
 * run's cache misses first, so that they overlap.
 */
final class Feeder {
  private static final int RUN = 64;

  private final long seed;
  private final @Nullable GroupTables groups;
  private final long[] hashes = new long[RUN];
  private final long[] firstSlots = new long[RUN];

  /** The table for each key of the run, or null if the key's group is left out. */
  private final @Nullable KeyCounts[] tables = new KeyCounts[RUN];

  @SuppressWarnings("UnusedVariable") // Without a use, the early loads would be dropped.
  private int touched;

  private Feeder(long seed, @Nullable GroupTables groups) {
    this.seed = seed;
    this.groups = groups;
  }

  static Feeder ofAll(KeyCounts table, long seed) {
    Feeder feeder = new Feeder(seed, null);
    Arrays.fill(feeder.tables, table);
    return feeder;
  }

  static Feeder ofGroups(Groups groups, int thread) {
    return new Feeder(groups.seed(), new GroupTables(groups, thread));
  }

  void addAll(Batch batch) {
    KeyRanges keys = batch.keyRanges();
    for (int first = 0; first < keys.size(); first += RUN) {
      int count = Math.min(RUN, keys.size() - first);
      if (groups != null) {
        chooseTables(groups, batch.groups(), first, count);
      }
      hash(keys, first, count);
      touch(count);
      add(keys, first, count);
    }
  }

  private void chooseTables(GroupTables all, KeyBatch names, int first, int count) {
    for (int i = 0; i < count; i++) {
      tables[i] = all.of(names.array(), names.offset(first + i), names.length(first + i));
    }
  }

  private void hash(KeyRanges keys, int first, int count) {
    for (int i = 0; i < count; i++) {
      hashes[i] = Bytes.hash(seed, keys.bytes(), keys.start(first + i), keys.end(first + i));
    }
  }

  private void touch(int count) {
    for (int i = 0; i < count; i++) {
      KeyCounts table = tables[i];
      firstSlots[i] = table == null ? 0 : table.firstSlot(hashes[i]);
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
      KeyCounts table = tables[i];
      sum += table == null ? 0 : table.touch(hashes[i], firstSlots[i]);
    }
    touched = sum;
  }

  private void add(KeyRanges keys, int first, int count) {
    for (int i = 0; i < count; i++) {
      KeyCounts table = tables[i];
      if (table != null) {
        table.add(hashes[i], keys.bytes(), keys.start(first + i), keys.end(first + i));
      }
    }
  }
}
