package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.text.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A tally for each group of the input, up to a limit. All threads share it, and a group that has
 * been refused is never admitted later. So a group has either all of its records or none.
 */
final class Groups {
  static final int MAX_GROUPS = 10_000;

  /** Each thread has a table for each group, and more threads would hardly be faster. */
  static final int MAX_THREADS = 4;

  private static final int MAX_NAME_BYTES = 1 << 24;
  private static final int SLOT_BITS = 15;

  /** The keys that the tables of all groups may hold together. Each takes about 100 bytes. */
  private static final long MAX_KEYS = Math.min(1 << 20, Runtime.getRuntime().maxMemory() / 1024);

  @SuppressWarnings("ArrayRecordComponent") // groups are never compared
  private record Group(long hash, byte[] name, Tally tally) {}

  private final Budget budget = new Budget(MAX_KEYS);

  /** Probed linearly. Readers need no lock: a group's fields are final, and a miss is checked. */
  private final @Nullable Group[] slots = new Group[1 << SLOT_BITS];

  private final List<Group> admitted = new ArrayList<>();
  private final Tally refused = new Tally(budget.unlimited(), MAX_THREADS, KeyCounts.MIN_CAPACITY);
  private int nameBytes;
  private volatile boolean full;

  long seed() {
    return budget.seed();
  }

  /** Returns a thread's table for a record's group. If it has none, the record is left out. */
  @Nullable KeyCounts tableFor(int thread, byte[] bytes, int from, int to) {
    long hash = Bytes.hash(budget.seed(), bytes, from, to);
    Group group = find(hash, bytes, from, to);
    if (group == null) {
      // A thread that sees the flag also sees every group, even one that it has just missed.
      group = full ? find(hash, bytes, from, to) : admit(hash, bytes, from, to);
    }
    if (group == null) {
      refused.table(thread).add(hash, bytes, from, to);
      return null;
    }
    return group.tally.table(thread);
  }

  private @Nullable Group find(long hash, byte[] bytes, int from, int to) {
    for (int slot = home(hash); ; slot = after(slot)) {
      Group group = slots[slot];
      if (group == null
          || (group.hash == hash
              && group.name.length == to - from
              && Bytes.equal(group.name, 0, bytes, from, to - from))) {
        return group;
      }
    }
  }

  private synchronized @Nullable Group admit(long hash, byte[] bytes, int from, int to) {
    Group group = find(hash, bytes, from, to);
    if (group == null && !full) {
      group =
          new Group(
              hash,
              Arrays.copyOfRange(bytes, from, to),
              new Tally(budget, MAX_THREADS, KeyCounts.MIN_CAPACITY));
      admitted.add(group);
      int slot = home(hash);
      while (slots[slot] != null) {
        slot = after(slot);
      }
      slots[slot] = group;
      nameBytes += to - from;
      full = admitted.size() == MAX_GROUPS || nameBytes >= MAX_NAME_BYTES;
    }
    return group;
  }

  private static int home(long hash) {
    return (int) (hash >>> -SLOT_BITS);
  }

  private static int after(int slot) {
    return (slot + 1) & ((1 << SLOT_BITS) - 1);
  }

  /** Sums up, once the threads have finished. */
  synchronized Grouped summary(int limit) {
    Grouped.Row[] rows = new Grouped.Row[admitted.size()];
    // The first groups tend to be the largest, so a thread takes only one at a time.
    AtomicInteger next = new AtomicInteger();
    IntStream.range(0, rows.length)
        .parallel()
        .forEach(
            turn -> {
              int i = next.getAndIncrement();
              rows[i] = new Grouped.Row(admitted.get(i).name, admitted.get(i).tally.summary(limit));
            });
    Arrays.sort(rows);
    return new Grouped(List.of(rows), refused.summary(limit));
  }
}
