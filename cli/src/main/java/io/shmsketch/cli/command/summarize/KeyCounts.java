package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.input.KeyRanges;
import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;
import java.util.List;

/**
 * Counts keys for one thread, in bounded memory. The library's summaries set aside room for the
 * longest possible key in each place, and a field may have any length, so keys are packed here.
 *
 * <p>Counts are exact until the table is full. Then the <em>floor</em> rises to the median count,
 * and the keys at or under it are evicted. No absent key has been seen more often than the floor,
 * so a key that enters takes the floor as its error. Each occurrence of a key is handed on exactly
 * once, when the key is evicted or the table is {@linkplain #forEach read} at the end.
 */
final class KeyCounts {
  static final int CAPACITY = 1 << 15;
  private static final int MAX_BYTES = 1 << 22;
  private static final int SAMPLES = 255;

  // An entry is a count, an error, a word with the top half of the hash and the length, and a key.
  private static final int ERROR = Long.BYTES;
  private static final int TAG = 2 * Long.BYTES;
  private static final int KEY = 3 * Long.BYTES;
  private static final long TOP_HALF = -1L << Integer.SIZE;

  /** Receives a key, which was seen at least {@code count} times and at most {@code error} more. */
  interface Visitor {
    void visit(byte[] bytes, int from, int to, long count, long error);
  }

  private final long seed;
  private final int capacity;
  private final int maxBytes;
  private final Visitor evicted;

  /** Each is 0, or the top half of a hash with the entry's offset. They are probed linearly. */
  private final long[] slots;

  private final long[] hashes = new long[64];
  private byte[] entries = new byte[1 << 16];
  private int end = Long.BYTES; // so that no offset is 0
  private int size;
  private long floor;

  KeyCounts(long seed, Visitor evicted) {
    this(seed, CAPACITY, MAX_BYTES, evicted);
  }

  private KeyCounts(long seed, int capacity, int maxBytes, Visitor evicted) {
    this.seed = seed;
    this.capacity = capacity;
    this.maxBytes = maxBytes;
    this.evicted = evicted;
    this.slots = new long[Integer.highestOneBit(4 * capacity - 1)];
  }

  /** Returns the sums of some tables, with nothing evicted. */
  static KeyCounts sum(List<KeyCounts> tables) {
    if (tables.size() == 1) {
      return tables.get(0);
    }
    KeyCounts sum =
        new KeyCounts(
            tables.get(0).seed, tables.size() * CAPACITY, Integer.MAX_VALUE, tables.get(0).evicted);
    for (KeyCounts table : tables) {
      sum.floor += table.floor;
    }
    for (KeyCounts table : tables) {
      table.forEach(
          (bytes, from, to, count, error) -> {
            int entry = sum.find(sum.hash(bytes, from, to), bytes, from, to);
            sum.increase(entry, count);
            sum.increase(entry + ERROR, error - table.floor); // this table knows better
          });
    }
    return sum;
  }

  /**
   * Goes a group at a time, and starts all of a group's cache misses first so that they overlap.
   */
  void addAll(KeyRanges keys) {
    for (int first = 0; first < keys.size(); first += hashes.length) {
      int count = Math.min(hashes.length, keys.size() - first);
      hashGroup(keys, first, count);
      touchGroup(count);
      addGroup(keys, first, count);
    }
  }

  private void hashGroup(KeyRanges keys, int first, int count) {
    for (int i = 0; i < count; i++) {
      hashes[i] = hash(keys.bytes(), keys.start(first + i), keys.end(first + i));
    }
  }

  private void touchGroup(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += entries[(int) slots[home(hashes[i])] + TAG];
    }
    entries[0] = (byte) sum; // No entry is here. Without a use, the loads would be dropped.
  }

  private void addGroup(KeyRanges keys, int first, int count) {
    for (int i = 0; i < count; i++) {
      increase(find(hashes[i], keys.bytes(), keys.start(first + i), keys.end(first + i)), 1);
    }
  }

  int size() {
    return size;
  }

  /** Returns the highest count that an absent key can have. It is 0 while counts are exact. */
  long floor() {
    return floor;
  }

  void forEach(Visitor visitor) {
    for (int entry = Long.BYTES; entry < end; entry = after(entry)) {
      visit(entry, visitor);
    }
  }

  /** Returns the offset of a key's entry, which is made if need be. */
  private int find(long hash, byte[] bytes, int from, int to) {
    int slot = home(hash);
    for (long found; (found = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
      int entry = (int) found;
      if ((found & TOP_HALF) == hash
          && length(entry) == to - from
          && Bytes.equal(entries, entry + KEY, bytes, from, to - from)) {
        return entry;
      }
    }
    return insert(hash, bytes, from, to);
  }

  private int insert(long hash, byte[] bytes, int from, int to) {
    int room = KEY + to - from + Long.BYTES;
    while (size == capacity || end > maxBytes - room) {
      evictLowerHalf();
    }
    if (end + room > entries.length) {
      entries = Arrays.copyOf(entries, Math.min(maxBytes, 2 * (end + room)));
    }
    int entry = end;
    Bytes.putWord(entries, entry, 0);
    Bytes.putWord(entries, entry + ERROR, floor);
    Bytes.putWord(entries, entry + TAG, hash | (to - from));
    System.arraycopy(bytes, from, entries, entry + KEY, to - from);
    link(entry);
    return entry;
  }

  /** Makes the entry at the end part of the table. */
  private void link(int entry) {
    long hash = Bytes.word(entries, entry + TAG) & TOP_HALF;
    int slot = home(hash);
    while (slots[slot] != 0) {
      slot = (slot + 1) & (slots.length - 1);
    }
    slots[slot] = hash | entry;
    end = after(entry);
    size++;
  }

  private void evictLowerHalf() {
    floor = medianUpperBound();
    Arrays.fill(slots, 0);
    int oldEnd = end;
    end = Long.BYTES;
    size = 0;
    for (int entry = Long.BYTES, next; entry < oldEnd; entry = next) {
      next = after(entry);
      if (upperBound(entry) <= floor) {
        visit(entry, evicted);
      } else {
        System.arraycopy(entries, entry, entries, end, next - entry);
        link(end);
      }
    }
  }

  /** The hash has shuffled the slots, so the first entries in them are a fair sample. */
  private long medianUpperBound() {
    long[] sample = new long[Math.min(size, SAMPLES)];
    for (int slot = 0, taken = 0; taken < sample.length; slot++) {
      if (slots[slot] != 0) {
        sample[taken++] = upperBound((int) slots[slot]);
      }
    }
    Arrays.sort(sample);
    return sample[(sample.length - 1) / 2];
  }

  private void visit(int entry, Visitor visitor) {
    visitor.visit(
        entries,
        entry + KEY,
        entry + KEY + length(entry),
        Bytes.word(entries, entry),
        Bytes.word(entries, entry + ERROR));
  }

  private void increase(int offset, long amount) {
    Bytes.putWord(entries, offset, Bytes.word(entries, offset) + amount);
  }

  private long upperBound(int entry) {
    return Bytes.word(entries, entry) + Bytes.word(entries, entry + ERROR);
  }

  private long hash(byte[] bytes, int from, int to) {
    return Bytes.hash(seed, bytes, from, to) & TOP_HALF;
  }

  private int home(long hash) {
    return (int) (hash >>> Integer.SIZE) & (slots.length - 1);
  }

  private int length(int entry) {
    return (int) Bytes.word(entries, entry + TAG);
  }

  private int after(int entry) {
    return (entry + KEY + length(entry) + Long.BYTES - 1) & -Long.BYTES;
  }
}
