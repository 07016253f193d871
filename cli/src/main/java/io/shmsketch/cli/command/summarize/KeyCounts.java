package io.shmsketch.cli.command.summarize;

import io.shmsketch.cli.text.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Counts keys for one thread, in bounded memory. The library's summaries set aside room for the
 * longest possible key in each place, and a field may have any length, so keys are packed here.
 *
 * <p>A table doubles while its budget allows. Counts are exact until it is full and cannot grow.
 * Then the <em>floor</em> rises to the median count, and the keys at or under it are evicted. No
 * absent key has been seen more often than the floor, so a key that enters takes the floor as its
 * error. Each occurrence of a key is handed on exactly once, when the key is evicted or the table
 * is {@linkplain #forEach read} at the end.
 */
final class KeyCounts {
  static final int MAX_CAPACITY = 1 << 15;
  static final int MIN_CAPACITY = 4;

  /** A table grows to this capacity whatever its budget says. */
  private static final int FREE_CAPACITY = 64;

  /** The room that entries may take, for each key of the capacity. */
  private static final int BYTES_FOR_EACH_KEY = 128;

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

  /** Takes the keys that a table evicts, a burst at a time. */
  interface Overflow {
    /** Lends a visitor for one burst from a table of some capacity. */
    void receive(int capacity, Consumer<Visitor> burst);
  }

  private final Budget budget;
  private final Overflow overflow;
  private int capacity;

  /** Each is 0, or the top half of a hash with the entry's offset. They are probed linearly. */
  private long[] slots;

  private byte[] entries = new byte[2 * KEY];
  private int end = Long.BYTES; // Offset 0 is no entry, and what is added there is lost.
  private int size;
  private long floor;

  /** Takes the capacity to start with, which is a power of two. */
  KeyCounts(Budget budget, int capacity, Overflow overflow) {
    this.capacity = capacity;
    this.slots = new long[2 * capacity];
    this.budget = budget;
    this.overflow = overflow;
  }

  /**
   * Moves the count of each key that another table also has to that table. Both have the same seed,
   * and neither is added to afterwards. {@link CombinedCounts} explains the errors.
   */
  void yieldTo(KeyCounts other) {
    for (int own = Long.BYTES; own < end; own = after(own)) {
      long count = Bytes.word(entries, own);
      long hash = Bytes.word(entries, own + TAG) & TOP_HALF;
      int entry = count == 0 ? 0 : other.find(hash, entries, own + KEY, own + KEY + length(own));
      if (entry != 0) {
        other.increase(entry, count);
        other.increase(entry + ERROR, Bytes.word(entries, own + ERROR) - floor);
        increase(own, -count);
        size--;
      }
    }
  }

  /** Counts a key, given its {@link Bytes#hash} with the budget's seed. */
  void add(long hash, byte[] bytes, int from, int to) {
    int entry = find(hash & TOP_HALF, bytes, from, to);
    increase(entry != 0 ? entry : insert(hash & TOP_HALF, bytes, from, to), 1);
  }

  /** Returns the first slot that a key with this hash will look at. */
  long firstSlot(long hash) {
    return slots[home(hash)];
  }

  /** Loads the entry in a key's first slot, if it may be the key's. The result means nothing. */
  int touch(long hash, long firstSlot) {
    long ifSameHash = (((hash ^ firstSlot) >>> Integer.SIZE) - 1) >> Integer.SIZE;
    return entries[(int) (firstSlot & ifSameHash) + TAG];
  }

  int size() {
    return size;
  }

  /** Returns the highest count that an absent key can have. It is 0 while counts are exact. */
  long floor() {
    return floor;
  }

  /** Visits each key, with so much more error. */
  void forEach(long moreError, Visitor visitor) {
    for (int entry = Long.BYTES; entry < end; entry = after(entry)) {
      if (Bytes.word(entries, entry) != 0) {
        visit(entry, moreError, visitor);
      }
    }
  }

  /** Returns the offset of a key's entry, or 0. */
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
    return 0;
  }

  /** Makes an entry and returns its offset. Rare work is apart, so this is compiled only once. */
  private int insert(long hash, byte[] bytes, int from, int to) {
    boolean fits = size < capacity && end + KEY + to - from + Long.BYTES <= entries.length;
    if (!fits && !makeRoom(bytes, from, to)) {
      return 0;
    }
    int entry = end;
    Bytes.putWord(entries, entry, 0);
    Bytes.putWord(entries, entry + ERROR, floor);
    Bytes.putWord(entries, entry + TAG, hash | (to - from));
    System.arraycopy(bytes, from, entries, entry + KEY, to - from);
    link(entry);
    return entry;
  }

  private boolean makeRoom(byte[] bytes, int from, int to) {
    int room = KEY + to - from + Long.BYTES;
    while (size == capacity || end + room > maxBytes()) {
      if (capacity < FREE_CAPACITY || (capacity < MAX_CAPACITY && budget.take(capacity))) {
        grow();
      } else if (room + Long.BYTES <= maxBytes()) {
        overflow.receive(capacity, this::evictLowerHalf);
      } else { // The key is larger than this whole table, and so passes straight through it.
        overflow.receive(capacity, evicted -> evicted.visit(bytes, from, to, 1, floor++));
        return false;
      }
    }
    if (end + room > entries.length) {
      long whenFull = (long) (end + room) * capacity / (size + 1);
      entries = Arrays.copyOf(entries, (int) Math.min(maxBytes(), whenFull + whenFull / 8));
    }
    return true;
  }

  private long maxBytes() {
    return (long) BYTES_FOR_EACH_KEY * capacity;
  }

  private void grow() {
    capacity *= 2;
    slots = new long[2 * capacity];
    int oldEnd = end;
    for (end = Long.BYTES, size = 0; end < oldEnd; ) {
      link(end);
    }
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

  private void evictLowerHalf(Visitor evicted) {
    floor = Math.max(floor, medianUpperBound());
    Arrays.fill(slots, 0);
    int oldEnd = end;
    end = Long.BYTES;
    size = 0;
    for (int entry = Long.BYTES, next; entry < oldEnd; entry = next) {
      next = after(entry);
      if (upperBound(entry) <= floor) {
        visit(entry, 0, evicted);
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
    RadixSort.unsigned(sample, 0, sample.length);
    return sample[(sample.length - 1) / 2];
  }

  private void visit(int entry, long moreError, Visitor visitor) {
    visitor.visit(
        entries,
        entry + KEY,
        entry + KEY + length(entry),
        Bytes.word(entries, entry),
        Bytes.word(entries, entry + ERROR) + moreError);
  }

  private void increase(int offset, long amount) {
    Bytes.putWord(entries, offset, Bytes.word(entries, offset) + amount);
  }

  private long upperBound(int entry) {
    return Bytes.word(entries, entry) + Bytes.word(entries, entry + ERROR);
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
