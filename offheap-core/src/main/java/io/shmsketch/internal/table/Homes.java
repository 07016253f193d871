package io.shmsketch.internal.table;

import io.shmsketch.internal.memory.Memory;

/**
 * The slots that follow each of a table's first heads, which are its bucket's <em>home</em>. A
 * block costs two distant reads in a row, and must be copied whole to change one entry. At home the
 * hash alone says where to read, and an update writes only its own entry, to a free slot.
 *
 * <p>In place of an address, the head of a bucket that is at home has a <em>tag</em> of four bits
 * for each slot. That is 0 if the slot is free, 1 if it continues an entry, and otherwise comes
 * from the hash of the entry that starts there. {@link Bucket} has the protocol, and moves a bucket
 * to a block while it does not fit.
 */
final class Homes {
  static final int SLOTS = 8;
  static final int NO_SLOT = -1;

  private static final int TAG_BITS = 4;
  private static final int CONTINUED = 1;
  private static final int EACH = 0x1111_1111;
  private static final int LOW_BITS = 7 * EACH;

  private final Memory memory;
  private final int slotBytes;

  /** An update needs a free slot for its new entry, so a table with values keeps one. */
  private final int usableSlots;

  Homes(Memory memory, TableShape shape) {
    this.memory = memory;
    this.slotBytes = shape.entryBytes();
    this.usableSlots = shape.usableSlots();
  }

  boolean exist() {
    return usableSlots > 0;
  }

  static int tagOf(long hash) {
    return CONTINUED + 1 + (((int) (hash & 0xFF) * 14) >> Byte.SIZE);
  }

  // A set of slots is the top bit of each one's tag, so that all eight are compared at once.

  static int slotsWithTag(int tags, int tag) {
    int differing = tags ^ (tag * EACH);
    return ~(((differing & LOW_BITS) + LOW_BITS) | differing | LOW_BITS);
  }

  static int slotsWithEntries(int tags) {
    return ~(slotsWithTag(tags & ~EACH, 0) | LOW_BITS);
  }

  static int firstOf(int slots) {
    return Integer.numberOfTrailingZeros(slots) / TAG_BITS;
  }

  static int tagIn(int tags, int slot) {
    return tags >>> (slot * TAG_BITS) & 0xF;
  }

  /** Returns the tags after an entry of so many bytes has been put in a slot. */
  int with(int tags, int slot, int bytes, long hash) {
    int own = tagOf(hash);
    for (int room = slotBytes, next = TAG_BITS; room < bytes; room += slotBytes, next += TAG_BITS) {
      own |= CONTINUED << next;
    }
    return tags | own << (slot * TAG_BITS);
  }

  /** Returns the tags without the entry that starts in a slot. */
  static int without(int tags, int slot) {
    int left = tags;
    int next = slot;
    do {
      left &= ~(0xF << (next++ * TAG_BITS));
    } while (next < SLOTS && tagIn(tags, next) == CONTINUED);
    return left;
  }

  /** Returns the first of enough free slots in a row for so many bytes, or {@link #NO_SLOT}. */
  int freeSlot(int tags, int bytes, boolean forNewKey) {
    int free = slotsWithTag(tags, 0);
    int taken = SLOTS - Integer.bitCount(free) + 1;
    for (int room = slotBytes; room < bytes; room += slotBytes, taken++) {
      free &= free >>> TAG_BITS;
    }
    return free == 0 || (forNewKey && taken > usableSlots) ? NO_SLOT : firstOf(free);
  }

  /** Returns whether all of some entries fit an empty home. */
  boolean fit(Entries entries) {
    if (entries.length > usableSlots * slotBytes) {
      return false;
    }
    int slots = 0;
    for (int entry = 0; entry < entries.length; entry = entries.after(entry)) {
      slots += entries.isOutside(entry) ? SLOTS + 1 : slotsFor(entries.after(entry) - entry);
    }
    return slots <= usableSlots;
  }

  private int slotsFor(int bytes) {
    return (bytes + slotBytes - 1) / slotBytes;
  }

  /** Starts the cache misses for the likeliest slots, so that they overlap that for the head. */
  void prefetch(long home) {
    memory.prefetch(offsetOf(home, 2));
    memory.prefetch(offsetOf(home, 4));
  }

  void prefetch(long home, int slot) {
    memory.prefetch(offsetOf(home, Math.min(slot, SLOTS - 1)) + slotBytes - Long.BYTES);
  }

  /** Appends a slot's entry to a copy. Returns false if it has none, as when it is being reused. */
  boolean read(long home, int slot, Entries into) {
    long at = offsetOf(home, slot);
    long first = memory.getPlain(at);
    int bytes = Entries.bytes(first);
    if (first < 0 || bytes > (SLOTS - slot) * slotBytes) {
      return false;
    }
    byte[] copy = into.bytes;
    int start = into.length;
    Entries.putWord(copy, start, first);
    for (int done = Long.BYTES; done != bytes; done += Long.BYTES) {
      Entries.putWord(copy, start + done, memory.getPlain(at + done));
    }
    into.length = start + bytes;
    return true;
  }

  /** Writes an entry to slots that are free, in a home that the caller holds. */
  void write(long home, int slot, Entries from, int entry, int bytes) {
    long at = offsetOf(home, slot);
    byte[] copy = from.bytes;
    for (int done = 0; done != bytes; done += Long.BYTES) {
      memory.putPlain(at + done, Entries.word(copy, entry + done));
    }
  }

  /** Returns the tags without the entries that had expired by a time, if they are still current. */
  int withoutExpired(long home, int tags, long time) {
    int left = tags;
    for (int slots = slotsWithEntries(tags); slots != 0; slots &= slots - 1) {
      boolean expired = (memory.getPlain(offsetOf(home, firstOf(slots))) & Entries.NEVER) <= time;
      left = expired ? without(left, firstOf(slots)) : left;
    }
    return left;
  }

  private long offsetOf(long home, int slot) {
    return home + Long.BYTES + (long) slot * slotBytes;
  }
}
