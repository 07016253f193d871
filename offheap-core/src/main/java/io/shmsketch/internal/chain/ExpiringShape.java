package io.shmsketch.internal.chain;

import io.shmsketch.internal.check.Checks;
import java.time.Duration;
import org.agrona.BitUtil;

/**
 * Where everything in an expiring table is: the control words, the spares, a head for each record
 * that it promises to hold, the ring of slots, and their tails. Offsets count from the start of the
 * body.
 *
 * @param records how many records may be added in any stretch of {@code lifeMillis}
 */
public record ExpiringShape(long records, long lifeMillis, int maxKeyBytes) {
  public static final long MAX_RECORDS = 2_000_000_000;
  public static final long MAX_LIFE_MILLIS = Duration.ofDays(20 * 366).toMillis();

  static final long TIME_OFFSET = 0;
  static final long SHIFT_OFFSET = TIME_OFFSET + Long.BYTES;
  static final long FROZEN_OFFSET = SHIFT_OFFSET + Long.BYTES;

  /** Every call reads the time and every add writes the hand, so they are kept apart. */
  static final long HAND_OFFSET = TIME_OFFSET + 2 * BitUtil.CACHE_LINE_LENGTH;

  static final long SPARES_OFFSET = HAND_OFFSET + 2 * BitUtil.CACHE_LINE_LENGTH;
  static final int SPARES = 64;
  static final long HEADS_OFFSET = SPARES_OFFSET + SPARES * Long.BYTES;

  /** A slot is a claim word, a link word, a value word and then the key. */
  static final int LINK_OFFSET = Long.BYTES;

  static final int VALUE_OFFSET = LINK_OFFSET + Long.BYTES;
  static final int KEY_OFFSET = VALUE_OFFSET + Long.BYTES;

  /**
   * A slot holds no more of its key than fits one cache line. The rest is in the slot's
   * <em>tail</em>, which lies apart, so that a generous limit does not slow down short keys.
   */
  static final int SLOT_KEY_BYTES = BitUtil.CACHE_LINE_LENGTH - KEY_OFFSET;

  public ExpiringShape {
    Checks.inRange("capacity", records, 1, MAX_RECORDS);
    Checks.inRange("ttl-ms", lifeMillis, 1, MAX_LIFE_MILLIS);
    Checks.maxKeyBytes(maxKeyBytes);
  }

  /** Returns the size of the body. A body of zeros is an empty table. */
  public long bodyBytes() {
    return tailsOffset() + slots() * tailBytes();
  }

  /** The slots beyond those promised are for adds that are under way, or were killed. */
  long slots() {
    return records + records / 64 + 16;
  }

  long slotBytes() {
    return KEY_OFFSET + Chains.padded(Math.min(maxKeyBytes, SLOT_KEY_BYTES));
  }

  long tailBytes() {
    return Chains.padded(Math.max(0, maxKeyBytes - SLOT_KEY_BYTES));
  }

  long tailsOffset() {
    return slotsOffset() + slots() * slotBytes();
  }

  long slotsOffset() {
    return BitUtil.align(HEADS_OFFSET + records * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
  }
}
