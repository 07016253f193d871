package io.shmsketch.exact;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.Statistics;
import io.shmsketch.StoppedUpdateException;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.chain.GrowingTable;
import io.shmsketch.internal.chain.WordTable;
import io.shmsketch.internal.kernel.exact.ArrayCounts;
import io.shmsketch.internal.kernel.exact.ExactCounts;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.ObjLongConsumer;
import org.agrona.concurrent.EpochClock;
import org.jspecify.annotations.Nullable;

/**
 * A structure that holds its keys. Each table gets a random hash seed unless its spec has one, so
 * outsiders cannot choose keys that collide.
 *
 * <p>In a table that grows, the add that needs more space, and each process's first use of that
 * space, allocates and does I/O; {@link #prepareGrowth} does that ahead of need. If it fails, the
 * add throws {@link UncheckedIOException} and changes nothing.
 */
public abstract class ExactTable extends AbstractSketch {
  /**
   * What a batch does with one key. It captures nothing, so that a batch makes no garbage.
   *
   * @param <A> the array that goes with the keys, or anything if the step needs none
   */
  interface Step<A> {
    /** Returns whether the key counts toward the batch's result. */
    boolean apply(ExactTable table, KeyView key, A array, int index);
  }

  private static final Step<Object> REMOVE = (table, key, none, i) -> table.counts.remove(key);

  final Attachment attachment;
  final TableSize size;
  final WordTable table;
  final ExactCounts counts;

  /** The shorter way for a key in an array, if the table is one that grows. */
  final @Nullable ArrayCounts arrays;

  ExactTable(Attachment attachment, TableSize size, EpochClock clock) {
    super(attachment);
    this.attachment = attachment;
    this.size = size;
    this.table = size.attach(memory, body, hasher, spec.seed(), clock);
    this.counts = new ExactCounts(table);
    this.arrays = table instanceof GrowingTable growing ? new ArrayCounts(growing, hasher) : null;
  }

  /**
   * Counts the keys. This reads the whole table, since a running total could not stay exact when a
   * process is killed. A key that is added or removed during the call may or may not be counted.
   */
  public final long size() {
    long[] keys = {0};
    counts.forEach((record, count) -> keys[0]++);
    return keys[0];
  }

  /**
   * Adds the next eighth of space if need be, and maps all, so that no add or query has to. Call it
   * from time to time off the hot path, in each process. Returns false if the table cannot grow.
   */
  public final boolean prepareGrowth() throws IOException {
    memory.requireOpen();
    try {
      return table.prepareGrowth();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** {@inheritDoc} The count is {@link #size}, and the fill includes the space of removed keys. */
  @Override
  public final Statistics statistics() {
    return new Statistics(size(), table.fill(), 0, health());
  }

  /** {@inheritDoc} It warns when compacting is due, or when a table that expires is nearly full. */
  @Override
  public final Health health() {
    return table.health();
  }

  @Override
  protected final long lengthOfCopy() {
    return table.length();
  }

  @Override
  protected final void copyBodyTo(Memory target, long targetBody) {
    table.copyTo(target, targetBody);
  }

  @Override
  protected final void freezeForCopy() {
    table.freeze();
  }

  @Override
  protected final void copyEntriesTo(Sketch target) {
    table.copyTo(((ExactTable) target).table);
  }

  @Override
  protected final void verifyBody() {
    table.verify();
  }

  final void forEachEntry(ObjLongConsumer<? super StoredKey> action) {
    counts.forEach(
        (record, count) -> {
          byte[] key = table.keyOf(record);
          if (key != null) {
            action.accept(new StoredKey(key), count);
          }
        });
  }

  static boolean answer(boolean[] answers, int index, boolean answer) {
    answers[index] = answer;
    return answer;
  }

  final int removeEach(KeyGroups groups) {
    return runBatch(groups, true, REMOVE, groups);
  }

  final <A> void updateEach(KeyGroups groups, Step<A> step, A array) {
    runBatch(groups, true, step, array);
  }

  final <A> void queryEach(KeyGroups groups, Step<A> step, A array) {
    runBatch(groups, false, step, array);
  }

  private <A> int runBatch(KeyGroups groups, boolean updates, Step<A> step, A array) {
    int done = 0;
    int counted = 0;
    try (groups) {
      memory.requireOpen();
      while (groups.next()) {
        if (updates) {
          beforeUpdate();
        }
        table.prefetch(groups);
        for (int i = 0; i < groups.size(); i++, done++) {
          int index = groups.start() + i;
          counted += step.apply(this, groups.key(index, groups.hashes()[i]), array, index) ? 1 : 0;
        }
      }
    } catch (StoppedUpdateException e) {
      throw e.after(done);
    }
    return counted;
  }
}
