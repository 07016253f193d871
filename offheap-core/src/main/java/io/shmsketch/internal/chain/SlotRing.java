package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.ExpiringShape.HAND_OFFSET;
import static io.shmsketch.internal.chain.ExpiringShape.SPARES;
import static io.shmsketch.internal.chain.ExpiringShape.SPARES_OFFSET;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * The slots in which an expiring table keeps its records. All records have the same lifetime, so
 * they expire in about the order in which they were made, and a <em>hand</em> that goes round the
 * ring finds the oldest.
 *
 * <p>A slot's <em>claim word</em> is its deadline above a count of its claims. A record is named by
 * its slot and the low bits of that word, so a name goes stale when the slot is claimed again. An
 * add that loses its race leaves its record among the <em>spares</em>, where the next add claims it
 * at once, so that races do not use up the capacity.
 *
 * <p>A process may be stopped for many laps, and then wake and make one write to a slot that has
 * long been reused. So every write is a CAS, and every other word of a slot is stored XORed with a
 * pseudo-random <em>mask</em> of its record's name. A late CAS then fails, but for a chance of one
 * in 2^64, and the words keep all their 64 bits for data. A name comes back only after at least
 * 500,000 claims of its slot.
 */
final class SlotRing {
  static final int NAME_BITS = 50;
  static final long NAME_MASK = (1L << NAME_BITS) - 1;

  private static final int COUNT_BITS = 20;
  private static final long COUNT_MASK = (1L << COUNT_BITS) - 1;
  static final long DEADLINE_LIMIT = 1L << (Long.SIZE - COUNT_BITS);

  /** Live slots ahead of the hand are spares or racing adds, of which there are fewer than this. */
  private static final int MAX_PROBES = 4 * SPARES;

  private static final int SAMPLED_SLOTS = 1024;

  private final Memory memory;
  private final long handOffset;
  private final long sparesOffset;
  private final long slots;
  private final long slotBytes;
  private final long slotsOffset;
  private final long tailBytes;
  private final long tailsOffset;
  private final int slotBits;
  private final long slotMask;
  private final long claimMask;
  private final long lifeMillis;
  private final long seed;

  SlotRing(Memory memory, long body, ExpiringShape shape, long seed) {
    this.memory = memory;
    this.handOffset = body + HAND_OFFSET;
    this.sparesOffset = body + SPARES_OFFSET;
    this.slots = shape.slots();
    this.slotBytes = shape.slotBytes();
    this.slotsOffset = body + shape.slotsOffset();
    this.tailBytes = shape.tailBytes();
    this.tailsOffset = body + shape.tailsOffset();
    this.slotBits = Long.SIZE - Long.numberOfLeadingZeros(slots);
    this.slotMask = (1L << slotBits) - 1;
    this.claimMask = NAME_MASK & ~slotMask;
    this.lifeMillis = shape.lifeMillis();
    this.seed = seed;
  }

  /** Returns a record's slot. Names count the slots from 1, so that none is zero. */
  long slotOf(long record) {
    long slot = (record & slotMask) - 1;
    if (slot < 0 || slot >= slots) {
      throw new SketchDamagedException("a record lies outside the ring");
    }
    return slot;
  }

  long offsetOf(long record) {
    return offsetOfSlot(slotOf(record));
  }

  long tailOffsetOf(long record) {
    return tailsOffset + slotOf(record) * tailBytes;
  }

  long maskOf(long record) {
    return Hashes.derive(seed ^ record, 1);
  }

  /**
   * Returns a record's deadline, or 0 if its slot has been reused. In the first case, whatever was
   * read from the slot before this call belongs to the record.
   */
  long deadline(long record) {
    VarHandle.acquireFence();
    return deadlineAt(record, offsetOf(record));
  }

  /** As {@link #deadline}, for a caller that knows the offset, and has ordered its reads itself. */
  long deadlineAt(long record, long offset) {
    long claim = memory.getPlain(offset);
    return ((claim << slotBits ^ record) & claimMask) == 0 ? claim >>> COUNT_BITS : 0;
  }

  /** Returns the name of whatever is in a slot now. */
  long recordIn(long slot) {
    return nameOf(slot, memory.getVolatile(offsetOfSlot(slot)));
  }

  /** Returns how many slots the hand has passed since the table was made. */
  long hand() {
    long hand = memory.getVolatile(handOffset);
    if (hand < 0 || hand > Long.MAX_VALUE / 2) {
      throw new SketchDamagedException("an impossible position in the ring");
    }
    return hand;
  }

  /** Claims a slot for a lifetime from now. Returns the new record, or none if all are live. */
  long claim(long now) {
    while (true) {
      long record = memory.getVolatile(sparesOffset) == NONE ? NONE : claimSpare(now);
      if (record != NONE) {
        return record;
      }
      long hand = hand();
      record = claimFrom(hand, now);
      if (record != NONE || (hand == hand() && memory.getVolatile(sparesOffset) == NONE)) {
        return record;
      }
    }
  }

  private long claimFrom(long hand, long now) {
    long slot = hand % slots;
    int aging = 0;
    for (int probe = 1; probe <= MAX_PROBES; probe++, slot = slot + 1 == slots ? 0 : slot + 1) {
      long claim = memory.getVolatile(offsetOfSlot(slot));
      long left = (claim >>> COUNT_BITS) - now;
      long record = left <= 0 ? tryClaim(slot, claim, now) : NONE;
      if (record != NONE) {
        // In a full ring, one slot may expire just before a run of older ones. The hand then stays,
        // or that run would lie idle for a lap.
        if (2 * aging <= probe) {
          advanceHand(hand, hand + probe);
        }
        return record;
      }
      aging += left > 0 && 2 * left <= lifeMillis ? 1 : 0;
    }
    return NONE;
  }

  /** A kill before this costs the next add one more probe. */
  private void advanceHand(long seen, long wanted) {
    while (seen < wanted && !memory.compareAndSet(handOffset, seen, wanted)) {
      seen = hand();
    }
  }

  private long tryClaim(long slot, long claim, long now) {
    long next = nextClaim(claim, now + lifeMillis);
    return memory.compareAndSet(offsetOfSlot(slot), claim, next) ? nameOf(slot, next) : NONE;
  }

  /** The spares fill from the first word and empty toward it, so most adds read only that one. */
  private long claimSpare(long now) {
    long offset = sparesOffset;
    while (offset < sparesOffset + (SPARES - 1) * Long.BYTES
        && memory.getVolatile(offset + Long.BYTES) != NONE) {
      offset += Long.BYTES;
    }
    long spare = memory.getVolatile(offset);
    if (spare == NONE || !memory.compareAndSet(offset, spare, NONE)) {
      return NONE;
    }
    long slot = slotOf(spare);
    long claim = memory.getVolatile(offsetOfSlot(slot));
    return nameOf(slot, claim) == spare ? tryClaim(slot, claim, now) : NONE;
  }

  /** Offers a record that was never published. With no room for it, it just expires. */
  void giveBack(long record) {
    int spare = 0;
    while (spare < SPARES
        && !memory.compareAndSet(sparesOffset + (long) spare * Long.BYTES, NONE, record)) {
      spare++;
    }
  }

  /** Sets one word of a record that is not yet published, unless its slot has been reused. */
  void write(long record, long slotOffset, long offset, long maskedWord) {
    long old;
    do {
      old = memory.getVolatile(offset);
    } while (deadlineAt(record, slotOffset) != 0 && !memory.compareAndSet(offset, old, maskedWord));
  }

  /** Claims a given slot of a table that nobody else can see yet. */
  long claimUnshared(long slot, long deadline) {
    long claim = nextClaim(memory.getPlain(offsetOfSlot(slot)), deadline);
    memory.putPlain(offsetOfSlot(slot), claim);
    return nameOf(slot, claim);
  }

  /** Returns the share of the slots that are live, from evenly spaced ones. */
  double fill(long now) {
    long sampled = Math.min(SAMPLED_SLOTS, slots);
    int live = 0;
    for (long i = 0; i < sampled; i++) {
      live += memory.getOpaque(offsetOfSlot(i * slots / sampled)) >>> COUNT_BITS > now ? 1 : 0;
    }
    return (double) live / sampled;
  }

  /** Checks the hand, and that no slot is claimed for longer than a lifetime. */
  void verify(TableClock clock) {
    hand();
    for (long slot = 0; slot < slots; slot++) {
      if (memory.getVolatile(offsetOfSlot(slot)) >>> COUNT_BITS > clock.stored() + lifeMillis) {
        throw new SketchDamagedException("a record has an impossible deadline");
      }
    }
  }

  private static long nextClaim(long claim, long deadline) {
    return deadline << COUNT_BITS | ((claim + 1) & COUNT_MASK);
  }

  private long nameOf(long slot, long claim) {
    return (claim << slotBits | (slot + 1)) & NAME_MASK;
  }

  private long offsetOfSlot(long slot) {
    return slotsOffset + slot * slotBytes;
  }
}
