package io.shmsketch.internal.kernel.exact;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.HomeBuckets.AWAY;
import static io.shmsketch.internal.chain.HomeBuckets.isHome;
import static io.shmsketch.internal.chain.WordTable.ADDED;

import io.shmsketch.internal.chain.GrowingTable;
import io.shmsketch.internal.chain.HomeBuckets;
import io.shmsketch.internal.chain.ValueWord;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;

/**
 * The most frequent calls of {@link ExactCounts} on a growing table, for a key in an array. Such a
 * key is usually in its {@linkplain HomeBuckets home} with a word that is not closed, and is then
 * hashed and compared where it is. Every other case copies the key and takes the general way.
 */
public final class ArrayCounts {
  private final GrowingTable table;
  private final HomeBuckets homes;
  private final ExactCounts counts;
  private final KeyHasher hasher;

  public ArrayCounts(GrowingTable table, KeyHasher hasher) {
    this.table = table;
    this.homes = table.homes();
    this.counts = new ExactCounts(table);
    this.hasher = hasher;
  }

  public boolean contains(byte[] key, int start, int length) {
    long word = wordOf(table.findAtHome(key, start, length));
    if (!ValueWord.isClosed(word)) {
      return word != ValueWord.REMOVED;
    }
    try (KeyView view = hasher.view(key, start, length, BufferAccess.INSTANCE)) {
      return counts.contains(view);
    }
  }

  /**
   * An add stores its key, so it always takes a copy that cannot change meanwhile. Hashing the
   * original first lets the cache misses overlap that.
   */
  public boolean add(byte[] key, int start, int length) {
    homes.prefetchForAdd(hasher.hash(key, start, length, BufferAccess.INSTANCE));
    try (KeyView view = hasher.view(key, start, length, BufferAccess.INSTANCE)) {
      long record = table.hasOutgrownHomes() ? AWAY : homes.findOrAdd(view, ValueWord.of(0), 0);
      if (record == ADDED) {
        return true;
      }
      long word = wordOf(record);
      return (ValueWord.isClosed(word) || ValueWord.isRemoved(word)) && counts.add(view);
    }
  }

  public long get(byte[] key, int start, int length) {
    long record = table.findAtHome(key, start, length);
    long word = wordOf(record);
    if (!ValueWord.isClosed(word)) {
      return ExactCounts.countOrZero(word, HomeBuckets.band(record));
    }
    try (KeyView view = hasher.view(key, start, length, BufferAccess.INSTANCE)) {
      return counts.get(view);
    }
  }

  public long addAndGet(byte[] key, int start, int length, long amount) {
    long record = table.findAtHome(key, start, length);
    long word = wordOf(record);
    if (record != NONE && !ValueWord.isClosed(word)) {
      int band = HomeBuckets.band(record);
      long sum = ExactCounts.sum(ExactCounts.countOrZero(word, band), amount);
      if (ValueWord.fits(sum, band) && homes.compareAndSet(record, word, ValueWord.of(sum, band))) {
        return sum;
      }
    }
    try (KeyView view = hasher.view(key, start, length, BufferAccess.INSTANCE)) {
      return counts.addAndGet(view, amount);
    }
  }

  /** An absent key reads as removed, and one that is away as closed. */
  private long wordOf(long record) {
    if (isHome(record)) {
      return homes.load(record);
    }
    return record == NONE ? ValueWord.REMOVED : ValueWord.closed(ValueWord.REMOVED);
  }
}
