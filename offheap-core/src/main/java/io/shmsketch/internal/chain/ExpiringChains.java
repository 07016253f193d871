package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.ExpiringShape.FROZEN_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.HEADS_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.KEY_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.LINK_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.SLOT_KEY_BYTES;
import static io.shmsketch.internal.chain.ExpiringShape.VALUE_OFFSET;
import static io.shmsketch.internal.chain.SlotRing.NAME_BITS;
import static io.shmsketch.internal.chain.SlotRing.NAME_MASK;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFullException;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.key.KeyWords;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Hash chains over a {@link SlotRing}. Deadlines never rise from a record to the next older one, so
 * a walk ends at the first that has expired or been reused, and nothing is ever unlinked.
 *
 * <p>To add a key:
 *
 * <ol>
 *   <li>Read its head, and only then the time. In the other order, the new record could expire
 *       before one behind it, and hide that.
 *   <li>Walk the chain. If the key is there, stop.
 *   <li>Claim a slot and fill it. A kill from here on wastes the slot for one lifetime.
 *   <li>CAS the head. If that fails, give the slot back and start again.
 * </ol>
 *
 * <p>The link word has the name of the next older record, the key's length, the {@linkplain
 * ValueWord band}, and a bit that marks a <em>continuation</em>. That is a successor which must
 * expire with its key's first record. It still gets a full lifetime in the chain, and counts only
 * while the walk can reach that first record too.
 */
public final class ExpiringChains {
  private static final int LENGTH_BITS = 11;
  private static final int BAND_SHIFT = NAME_BITS + LENGTH_BITS;
  private static final long CONTINUES = 1L << 63;

  private final Memory memory;
  private final long body;
  private final ExpiringShape shape;
  private final KeyHasher hasher;
  private final TableClock clock;
  private final SlotRing ring;
  private final long heads;

  ExpiringChains(
      Memory memory,
      long body,
      ExpiringShape shape,
      KeyHasher hasher,
      SlotRing ring,
      TableClock clock) {
    this.memory = memory;
    this.body = body;
    this.shape = shape;
    this.hasher = hasher;
    this.ring = ring;
    this.clock = clock;
    this.heads = shape.records();
  }

  /** Does the first half of step 1. */
  public long head(KeyView key) {
    return memory.getVolatile(headOffset(key.hash()));
  }

  /** Does step 2, and returns the key's newest record or {@link Chains#NONE}. */
  public long find(KeyView key, long head, long now) {
    long newest = search(key, head & NAME_MASK, now);
    return newest >= 0 ? newest : origin(key, -newest, now) == NONE ? NONE : -newest;
  }

  /** Returns the first live record with a key, negated if it is a continuation. */
  private long search(KeyView key, long first, long now) {
    int length = key.length();
    int inSlot = Math.min(length, SLOT_KEY_BYTES);
    long mark = NONE;
    for (long record = first, step = 1; record != NONE; step++) {
      mark = Chains.checkForCircle(mark, record, step);
      long at = ring.offsetOf(record);
      long mask = ring.maskOf(record);
      long link = memory.getPlain(at + LINK_OFFSET) ^ mask;
      boolean same =
          lengthIn(link) == length
              && KeyWords.match(memory, at + KEY_OFFSET, mask, key.array(), 0, inSlot)
              && (length == inSlot || tailMatches(key, record, mask));
      VarHandle.acquireFence();
      if (ring.deadlineAt(record, at) <= now) {
        return NONE;
      }
      if (same) {
        return (link & CONTINUES) == 0 ? record : -record;
      }
      record = link & NAME_MASK;
    }
    return NONE;
  }

  private boolean tailMatches(KeyView key, long record, long mask) {
    long tail = ring.tailOffsetOf(record);
    int length = key.length() - SLOT_KEY_BYTES;
    return KeyWords.match(memory, tail, mask, key.array(), SLOT_KEY_BYTES, length);
  }

  /** Returns the record whose deadline is that of a record's key, or none if it has expired. */
  long origin(KeyView key, long record, long now) {
    long mark = NONE;
    for (long step = 1; record != NONE; step++) {
      mark = Chains.checkForCircle(mark, record, step);
      long link = link(record);
      if (ring.deadline(record) <= now) {
        return NONE;
      }
      if ((link & CONTINUES) == 0) {
        return record;
      }
      record = Math.abs(search(key, link & NAME_MASK, now));
    }
    return NONE;
  }

  /**
   * Does steps 3 and 4, with what step 1 read. Returns false if the caller must start again.
   *
   * @throws SketchFullException if every slot is live
   */
  public boolean tryAdd(KeyView key, long head, long now, long word, int band, boolean continues) {
    if (Chains.isSealed(head)) {
      throw Chains.sealedError(isFrozen());
    }
    long record = ring.claim(now);
    if (record == NONE) {
      if (clock.stored() > now || head(key) != head) {
        return false;
      }
      throw new SketchFullException(
          "the table is full until some of its keys expire; resize it to a larger capacity");
    }
    fill(record, key, head, word, band, continues);
    // A slot that was reused meanwhile has expired, as has all behind it, so publishing is
    // harmless.
    if (memory.compareAndSet(headOffset(key.hash()), head, record)) {
      return true;
    }
    ring.giveBack(record);
    return false;
  }

  private void fill(long record, KeyView key, long older, long word, int band, boolean continues) {
    long at = ring.offsetOf(record);
    long mask = ring.maskOf(record);
    long link = (older & NAME_MASK) | (long) key.length() << NAME_BITS | (long) band << BAND_SHIFT;
    ring.write(record, at, at + LINK_OFFSET, (continues ? link | CONTINUES : link) ^ mask);
    ring.write(record, at, at + VALUE_OFFSET, word ^ mask);
    for (int i = 0; i < key.length(); i += Long.BYTES) {
      long start =
          i < SLOT_KEY_BYTES ? at + KEY_OFFSET : ring.tailOffsetOf(record) - SLOT_KEY_BYTES;
      ring.write(record, at, start + i, key.wordAt(i) ^ mask);
    }
  }

  /** Puts a key into a given slot of a table that nobody else can see yet, with any deadline. */
  void restore(long slot, KeyView key, long deadline, long word, int band) {
    if (slot >= shape.slots()) {
      throw new SketchFullException("the table holds more keys than fit that capacity");
    }
    key.filled(key.length(), hasher); // The table that it comes from may have another seed.
    long record = ring.claimUnshared(slot, deadline);
    long newer = NONE;
    long older = head(key);
    while (older != NONE && ring.deadline(older) > deadline) {
      newer = older;
      older = link(older) & NAME_MASK;
    }
    fill(record, key, older, word, band, false);
    if (newer == NONE) {
      memory.putPlain(headOffset(key.hash()), record);
    } else {
      long link = (link(newer) & ~NAME_MASK) | record;
      memory.putPlain(ring.offsetOf(newer) + LINK_OFFSET, link ^ ring.maskOf(newer));
    }
  }

  /** See {@link WordTable#load}. */
  public long load(long record) {
    long word = memory.getPlain(ring.offsetOf(record) + VALUE_OFFSET) ^ ring.maskOf(record);
    return ring.deadline(record) != 0 ? word : ValueWord.closed(ValueWord.REMOVED);
  }

  public boolean compareAndSet(long record, long expected, long word) {
    long mask = ring.maskOf(record);
    return memory.compareAndSet(ring.offsetOf(record) + VALUE_OFFSET, expected ^ mask, word ^ mask);
  }

  /** Returns the first time at which a record has expired, or 0 if its slot has been reused. */
  public long deadline(long record) {
    return ring.deadline(record);
  }

  int band(long record) {
    return (int) (link(record) >>> BAND_SHIFT) & ValueWord.BAND_MASK;
  }

  /** Returns a copy of a record's key, or null if the slot is reused or holds no possible key. */
  byte @Nullable [] keyOf(long record) {
    byte[] key = new byte[lengthIn(link(record))];
    return copyKey(record, key, key.length) ? key : null;
  }

  /** As {@link #keyOf}, into a view. Returns whether there was a key. */
  boolean readKey(long record, KeyView view) {
    int length = lengthIn(link(record));
    boolean read = copyKey(record, view.reserve(length), length);
    view.filled(length, hasher);
    return read;
  }

  private boolean copyKey(long record, byte[] target, int length) {
    if (length > shape.maxKeyBytes()) {
      return false;
    }
    int inSlot = Math.min(length, SLOT_KEY_BYTES);
    memory.getBytes(ring.offsetOf(record) + KEY_OFFSET, target, 0, inSlot);
    memory.getBytes(ring.tailOffsetOf(record), target, inSlot, length - inSlot);
    long mask = ring.maskOf(record);
    for (int i = 0; i < length; i++) {
      target[i] ^= (byte) (mask >>> (i % Long.BYTES * Byte.SIZE));
    }
    return ring.deadline(record) != 0;
  }

  /** Visits the newest record of each key that is live at a time, which a view shows meanwhile. */
  void forEach(long now, KeyView view, LongConsumer visitor) {
    for (long index = 0; index < heads; index++) {
      long head = memory.getVolatile(offsetOfHead(index));
      long mark = NONE;
      for (long record = head & NAME_MASK, step = 1; record != NONE; step++) {
        mark = Chains.checkForCircle(mark, record, step);
        long older = link(record) & NAME_MASK;
        boolean readable = readKey(record, view);
        if (ring.deadline(record) <= now) {
          break;
        }
        if (!readable || Hashes.reduce(view.hash(), heads) != index) {
          throw new SketchDamagedException("a key is not where its hash leads");
        }
        if (find(view, head, now) == record) {
          visitor.accept(record);
        }
        record = older;
      }
    }
  }

  /** Starts the cache misses for a group's heads, and then for the records that they name. */
  void prefetch(HashGroup group) {
    long[] words = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      words[i] = headOffset(group.hashes()[i]);
    }
    memory.gather(words, 0, group.size());
    for (int i = 0; i < group.size(); i++) {
      long record = words[i] & NAME_MASK;
      words[i] = record == NONE ? body : ring.offsetOf(record);
    }
    memory.gather(words, 0, group.size());
  }

  void sealHeads() {
    memory.putVolatile(body + FROZEN_OFFSET, Chains.FROZEN);
    for (long index = 0; index < heads; index++) {
      Chains.seal(memory, offsetOfHead(index));
    }
  }

  /** Checks what a walk does not: the seals, and the order of the deadlines. */
  void verifyHeads() {
    for (long index = 0; index < heads; index++) {
      long head = memory.getVolatile(offsetOfHead(index));
      if (Chains.isSealed(head) && !isFrozen()) {
        throw Chains.sealedError(false);
      }
      long now = clock.stored();
      long latest = Long.MAX_VALUE;
      long mark = NONE;
      for (long record = head & NAME_MASK, step = 1; record != NONE && latest > now; step++) {
        mark = Chains.checkForCircle(mark, record, step);
        long older = link(record) & NAME_MASK;
        long deadline = ring.deadline(record);
        if (deadline > latest) {
          throw new SketchDamagedException("the deadlines of a chain are out of order");
        }
        latest = deadline;
        record = older;
      }
    }
  }

  private boolean isFrozen() {
    return memory.getVolatile(body + FROZEN_OFFSET) == Chains.FROZEN;
  }

  /** A slot that is reused just now may say anything. The caller's next step finds that out. */
  boolean isContinuation(long record) {
    return (link(record) & CONTINUES) != 0;
  }

  private long link(long record) {
    return memory.getPlain(ring.offsetOf(record) + LINK_OFFSET) ^ ring.maskOf(record);
  }

  private long headOffset(long hash) {
    return offsetOfHead(Hashes.reduce(hash, heads));
  }

  private long offsetOfHead(long index) {
    return body + HEADS_OFFSET + index * Long.BYTES;
  }

  private static int lengthIn(long link) {
    return (int) (link >>> NAME_BITS) & ((1 << LENGTH_BITS) - 1);
  }
}
