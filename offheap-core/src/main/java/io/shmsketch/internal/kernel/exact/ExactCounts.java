package io.shmsketch.internal.kernel.exact;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.ValueWord.REMOVED;
import static io.shmsketch.internal.chain.WordTable.ADDED;

import io.shmsketch.UpdateRefusedException;
import io.shmsketch.internal.chain.ValueWord;
import io.shmsketch.internal.chain.WordTable;
import io.shmsketch.internal.key.KeyView;

/**
 * A count for each key of a table. A set is the case in which every count is 0.
 *
 * <p>Each update takes effect by one CAS. That is usually on the key's {@link ValueWord}. For a new
 * key, or a word that cannot take the next value, it is on the head of the key's chain instead. So
 * a kill leaves an update done or not done. At most it also leaves a word closed, and the next
 * update of that key then adds the successor.
 */
public final class ExactCounts {
  /** Receives a key's record and its count. */
  public interface Visitor {
    void visit(long record, long count);
  }

  private final WordTable table;

  public ExactCounts(WordTable table) {
    this.table = table;
  }

  public boolean contains(KeyView key) {
    long record = table.find(key);
    return record != NONE && !ValueWord.isRemoved(table.load(record));
  }

  /** Returns a key's count, or 0 if it is absent. */
  public long get(KeyView key) {
    long record = table.find(key);
    if (record == NONE) {
      return 0;
    }
    int band = table.band(record);
    return countOrZero(table.load(record), band);
  }

  /** Adds an absent key with a count of 0, and returns whether it was absent. */
  public boolean add(KeyView key) {
    while (true) {
      long record = table.add(key, NONE, ValueWord.of(0), 0, false);
      if (record == ADDED) {
        return true;
      }
      long word = table.load(record);
      if (!ValueWord.isRemoved(word)) {
        return false;
      }
      if (tryChange(key, record, word, 0, 0)) {
        return true;
      }
    }
  }

  /** Returns the new count. An absent key starts from 0. */
  public long addAndGet(KeyView key, long amount) {
    while (true) {
      long record = findOrAdd(key, amount);
      if (record == ADDED) {
        return amount;
      }
      int band = table.band(record);
      long word = table.load(record);
      long sum = sum(countOrZero(word, band), amount);
      if (tryChange(key, record, word, band, sum)) {
        return sum;
      }
    }
  }

  /** Removes a key, and returns whether it was there. */
  public boolean remove(KeyView key) {
    return remove(key, false) != 0;
  }

  /** Removes a key, and returns the count that it had, or 0. */
  public long getAndRemove(KeyView key) {
    return remove(key, true);
  }

  /** Returns 0 for an absent key, and otherwise its count or just 1. */
  private long remove(KeyView key, boolean countWanted) {
    for (long record = table.find(key); record != NONE; record = table.find(key)) {
      int band = table.band(record);
      long word = table.load(record);
      if (ValueWord.isRemoved(word)) {
        break;
      }
      if (ValueWord.isClosed(word)
          ? table.add(key, record, REMOVED, 0, false) == ADDED
          : table.compareAndSet(record, word, REMOVED)) {
        return countWanted ? ValueWord.count(word, band) : 1;
      }
    }
    return 0;
  }

  /** Visits each key that is not removed, once. */
  public void forEach(Visitor visitor) {
    table.forEach(
        record -> {
          int band = table.band(record);
          long word = table.load(record);
          if (!ValueWord.isRemoved(word)) {
            visitor.visit(record, ValueWord.count(word, band));
          }
        });
  }

  private long findOrAdd(KeyView key, long count) {
    int band = ValueWord.bandOf(count);
    return table.add(key, NONE, ValueWord.of(count, band), band, false);
  }

  /** Gives a key a count, if its newest record still has the word that was read. */
  private boolean tryChange(KeyView key, long record, long word, int band, long count) {
    boolean removed = ValueWord.isRemoved(word);
    if (!ValueWord.isClosed(word)) {
      if (ValueWord.fits(count, band) && (!removed || table.canRevive(record))) {
        return table.compareAndSet(record, word, ValueWord.of(count, band));
      }
      if (!table.compareAndSet(record, word, ValueWord.closed(word))) {
        return false;
      }
    }
    int newBand = ValueWord.bandOf(count);
    return table.add(key, record, ValueWord.of(count, newBand), newBand, !removed) == ADDED;
  }

  static long countOrZero(long word, int band) {
    return ValueWord.isRemoved(word) ? 0 : ValueWord.count(word, band);
  }

  static long sum(long count, long amount) {
    try {
      return Math.addExact(count, amount);
    } catch (ArithmeticException e) {
      throw new UpdateRefusedException(
          "adding " + amount + " to a count of " + count + " would overflow a long");
    }
  }
}
