package io.shmsketch.internal.table;

import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;

/**
 * The slots that follow each of a table's first heads, which are its bucket's <em>home</em>. A
 * block costs two distant reads in a row, and must be copied whole to change one entry. At home the
 * hash alone says where to read, and an update writes only its own entry, to free slots.
 *
 * <p>In place of an address, the head of a bucket that is at home has a <em>plan</em>, with two
 * bits for each slot. One says that the slot is taken. The other is for a value of one word, which
 * is followed by a <em>twin</em>, and says which of the two counts. So a counter changes without
 * moving.
 *
 * <p>Each slot also has a <em>tag</em> of one byte, which comes from the hash of the entry that
 * starts there, and is 0 if the slot continues one. {@link Bucket} has the protocol, and moves a
 * bucket to a block while it does not fit.
 */
final class Homes {
  static final int SLOTS = 16;
  static final int NO_SLOT = -1;

  /** The head, the two words of tags, and padding that keeps them in one cache line. */
  static final int FRONT_BYTES = 4 * Long.BYTES;

  static final int TAKEN = (1 << SLOTS) - 1;
  private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
  private static final long LOW_BITS = 0x7F * EACH_BYTE;

  /** A product with this gathers the top bits of all bytes in the top byte. */
  private static final long GATHER = 0x0002_0408_1020_4081L;

  private final Memory memory;
  final int slotBytes;

  /** Most values need a free slot to change, so a table of those keeps one. */
  private final int usableSlots;

  Homes(Memory memory, TableShape shape) {
    this.memory = memory;
    // With no homes, a damaged head may still name a slot. Small ones keep that inside the table.
    this.slotBytes = shape.usableSlots() > 0 ? shape.entryBytes() : Long.BYTES;
    this.usableSlots = shape.usableSlots();
  }

  boolean exist() {
    return usableSlots > 0;
  }

  /** Returns whether a key and a value of these lengths may lie at home. */
  boolean take(int keyBytes, int valueBytes) {
    return exist() && valueBytes % Long.BYTES == 0 && Entries.fitsInside(keyBytes, valueBytes);
  }

  /** Returns the space at home of the entry that starts with a word. */
  static int bytes(long first) {
    return Entries.bytes(first) + (hasTwin(first) ? Long.BYTES : 0);
  }

  static boolean hasTwin(long first) {
    return Entries.valueLengthIn(first) == Long.BYTES;
  }

  /** Returns the slots of an entry, as bits. They pass the last slot if it is damaged. */
  private int slotsOf(int slot, long first) {
    int slots = 1 << slot;
    for (int left = bytes(first) - slotBytes; left > 0; left -= slotBytes) {
      slots |= slots << 1;
    }
    return slots;
  }

  int with(int plan, int slot, long first) {
    return plan | slotsOf(slot, first);
  }

  int without(int plan, int slot, long first) {
    return plan & ~(slotsOf(slot, first) | twinBit(slot));
  }

  static int twinBit(int slot) {
    return 1 << (SLOTS + slot);
  }

  /**
   * Returns the first of enough free slots in a row for an entry, or {@link #NO_SLOT}. The search
   * starts where its hash prefers, so that a reader can guess where to look.
   */
  int freeSlot(int plan, long first, long hash, boolean forNewKey) {
    int free = ~plan & TAKEN;
    int taken = SLOTS - Integer.bitCount(free) + 1;
    for (int left = bytes(first) - slotBytes; left > 0; left -= slotBytes, taken++) {
      free &= free >>> 1;
    }
    return free == 0 || (forNewKey && taken > usableSlots) ? NO_SLOT : nearest(free, hash);
  }

  private static int nearest(int slots, long hash) {
    int from = preferredSlot(hash);
    return (from + Integer.numberOfTrailingZeros((slots | slots << SLOTS) >>> from)) % SLOTS;
  }

  static int preferredSlot(long hash) {
    return (int) hash >>> Byte.SIZE & (SLOTS - 1);
  }

  /** Returns whether all of some entries fit an empty home. */
  boolean fit(Entries entries) {
    int slots = 0;
    for (int at = 0; at < entries.length && slots <= usableSlots; at = entries.after(at)) {
      slots += entries.isOutside(at) ? SLOTS + 1 : Integer.bitCount(slotsOf(0, entries.first(at)));
    }
    return slots <= usableSlots;
  }

  /** Starts the cache miss for a hash's likeliest slot, so that it overlaps that for the head. */
  void prefetch(long home, long hash) {
    long at = offsetOf(home, preferredSlot(hash));
    memory.prefetch(at);
    memory.prefetch(at + slotBytes - Long.BYTES);
  }

  /** Returns where a hash is, or would be put, if its home has a plan. */
  long likelyOffset(long home, int plan, long hash) {
    int likely = slotsWithTag(home, tagOf(hash)) & plan;
    return offsetOf(home, nearest(likely != 0 ? likely : ~plan & TAKEN, hash));
  }

  // A home that is being reused may seem to hold anything. These two then return false.

  /** Looks for a key among the entries that have its tag, and copies its value. */
  boolean find(long home, int plan, Lookup into) {
    KeyView key = into.key;
    int likely = plan == 0 ? 0 : slotsWithTag(home, tagOf(key.hash())) & plan;
    for (; likely != 0; likely &= likely - 1) {
      int slot = Integer.numberOfTrailingZeros(likely);
      long at = offsetOf(home, slot);
      long first = memory.getPlain(at);
      if (!isEntry(slot, first)) {
        return false;
      }
      if (Entries.keyLengthIn(first) == key.length() && key.matches(memory, at + Long.BYTES)) {
        copyValue(at, plan, slot, first, into.bucket.entries.bytes, 0);
        into.found(slot, first, 0);
        return true;
      }
    }
    into.foundNothing();
    return true;
  }

  /** Copies every entry. */
  boolean copy(long home, int plan, Entries into) {
    into.length = 0;
    for (int left = plan & TAKEN; left != 0; ) {
      int slot = Integer.numberOfTrailingZeros(left);
      long at = offsetOf(home, slot);
      long first = memory.getPlain(at);
      if (!isEntry(slot, first)) {
        return false;
      }
      int front = Entries.bytes(Entries.keyLengthIn(first), 0);
      into.reserve(into.length + Entries.bytes(first));
      copyOut(at, into.bytes, into.length, front);
      copyValue(at, plan, slot, first, into.bytes, into.length + front);
      into.length += Entries.bytes(first);
      left &= ~slotsOf(slot, first);
    }
    return true;
  }

  private boolean isEntry(int slot, long first) {
    return exist() && first >= 0 && bytes(first) <= (SLOTS - slot) * slotBytes;
  }

  private void copyValue(long at, int plan, int slot, long first, byte[] target, int start) {
    if (hasTwin(first)) {
      Entries.putWord(target, start, memory.getPlain(wordAt(at, plan, slot, first)));
    } else {
      int bytes = Entries.padded(Entries.valueLengthIn(first));
      copyOut(at + Entries.bytes(first) - bytes, target, start, bytes);
    }
  }

  /** Returns the offset of the one of two twins that counts in a plan. */
  private static long wordAt(long at, int plan, int slot, long first) {
    return at + Entries.bytes(Entries.keyLengthIn(first), 0) + ((plan >>> (SLOTS + slot)) & 1) * 8L;
  }

  // Only the holder of a home may write it, and only bytes to which the present plan does not lead.

  /** Writes the twin that will count in the next plan. */
  void writeTwin(long home, int nextPlan, int slot, long first, long word) {
    memory.putPlain(wordAt(offsetOf(home, slot), nextPlan, slot, first), word);
  }

  /** Writes a new entry. */
  void write(long home, int slot, long first, KeyView key, byte[] value) {
    long at = offsetOf(home, slot);
    memory.putPlain(at, first);
    key.copyTo(memory, at + Long.BYTES);
    copyIn(at + Entries.bytes(key.length(), 0), value, 0, Entries.valueLengthIn(first));
    writeTags(home, slotsOf(slot, first), key.hash());
  }

  /** Writes entries that {@link #fit} to a home that is not in use, and returns their plan. */
  int write(long home, Entries entries, KeyHasher hasher) {
    int plan = 0;
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      int slot = Integer.bitCount(plan);
      copyIn(offsetOf(home, slot), entries.bytes, at, entries.after(at) - at);
      writeTags(home, slotsOf(slot, entries.first(at)), entries.hash(at, hasher));
      plan = with(plan, slot, entries.first(at));
    }
    return plan;
  }

  private void writeTags(long home, int slots, long hash) {
    long tag = tagOf(hash);
    for (int left = slots; left != 0; left &= left - 1, tag = 0) {
      int slot = Integer.numberOfTrailingZeros(left);
      long at = home + Long.BYTES + (slot & Long.BYTES);
      int shift = slot * Byte.SIZE; // Java takes a shift modulo 64.
      memory.putPlain(at, (memory.getPlain(at) & ~(0xFFL << shift)) | tag << shift);
    }
  }

  /** Returns a plan without the entries that had expired by a time, if it is still current. */
  int withoutExpired(long home, int plan, long time) {
    int kept = plan;
    for (int left = plan & TAKEN; left != 0; ) {
      int slot = Integer.numberOfTrailingZeros(left);
      long first = memory.getPlain(offsetOf(home, slot));
      kept = (first & Entries.NEVER) <= time ? without(kept, slot, first) : kept;
      left &= ~slotsOf(slot, first);
    }
    return kept;
  }

  /** Returns whether a plan and the tags agree with the entries that were copied by that plan. */
  boolean agree(long home, int plan, Entries entries, KeyHasher hasher) {
    int left = plan & TAKEN;
    int twins = 0;
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      int slot = Integer.numberOfTrailingZeros(left);
      int slots = slotsOf(slot, entries.first(at));
      int tagged = slotsWithTag(home, tagOf(entries.hash(at, hasher))) & (1 << slot);
      if ((left & slots & (tagged | (slotsWithTag(home, 0) & (slots << 1)))) != slots) {
        return false;
      }
      left &= ~slots;
      twins |= hasTwin(entries.first(at)) ? twinBit(slot) : 0;
    }
    return (plan & ~TAKEN & ~twins) == 0;
  }

  private static int tagOf(long hash) {
    return Math.max(1, (int) hash & 0xFF);
  }

  /** Returns the slots that have a tag, as bits, whether or not they are taken. */
  private int slotsWithTag(long home, int tag) {
    long wanted = tag * EACH_BYTE;
    return zeroBytes(memory.getPlain(home + Long.BYTES) ^ wanted)
        | zeroBytes(memory.getPlain(home + 2 * Long.BYTES) ^ wanted) << Long.BYTES;
  }

  private static int zeroBytes(long word) {
    return (int) ((~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS) * GATHER) >>> 56);
  }

  /** With {@code <} the compiler would unroll this loop, which a few words do not repay. */
  private void copyOut(long at, byte[] target, int start, int bytes) {
    for (int done = 0; done != bytes; done += Long.BYTES) {
      Entries.putWord(target, start + done, memory.getPlain(at + done));
    }
  }

  private void copyIn(long at, byte[] source, int start, int bytes) {
    for (int done = 0; done != bytes; done += Long.BYTES) {
      memory.putPlain(at + done, Entries.word(source, start + done));
    }
  }

  long offsetOf(long home, int slot) {
    return home + FRONT_BYTES + (long) slot * slotBytes;
  }
}
