package io.shmsketch.exact;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * A reusable copy of what an {@link ExactMap} holds for one key. {@link ExactMap#get(long, Value)}
 * fills one without garbage, and {@link ExactMap#update} lends one to be changed. Changes keep the
 * key's deadline unless they are about it, and a key that was absent has none. Not thread-safe.
 */
public final class Value {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long UNKNOWN = -1;

  private byte[] bytes = new byte[128];
  private int length;
  private boolean present;
  private long now = UNKNOWN;

  long deadline = Table.NEVER;
  boolean changed;
  int index;

  /** Reads the clock for an update, which most never need. */
  private final @Nullable LongSupplier lender;

  /** Creates an absent value. */
  public Value() {
    this(null);
  }

  Value(@Nullable LongSupplier lender) {
    this.lender = lender;
  }

  /** Becomes an entry's value. */
  void load(Lookup entry) {
    present = entry.isPresent();
    length = 0;
    deadline = Table.NEVER;
    now = entry.timeIfRead();
    if (present) {
      reserve(entry.valueLength());
      length = entry.valueLength();
      System.arraycopy(entry.valueArray(), entry.valueStart(), bytes, 0, length);
      deadline = entry.deadline();
    }
    changed = false;
  }

  /** Returns whether the key has a value. An absent one has no bytes. */
  public boolean isPresent() {
    return present;
  }

  /** Returns the length in bytes. */
  public int length() {
    return length;
  }

  /** Returns the array whose first {@link #length} bytes are the value. Only read it. */
  public byte[] array() {
    return bytes;
  }

  /** Returns the bytes in a new array. */
  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }

  /** Returns the little-endian number in the 8 bytes from an offset. */
  public long getLong(int offset) {
    return (long) LONGS.get(bytes, Objects.checkFromIndexSize(offset, Long.BYTES, length));
  }

  /** Returns the time that is left, {@link ExactTable#FOREVER} or {@link ExactTable#ABSENT}. */
  public long millisToLive() {
    return !present
        ? ExactTable.ABSENT
        : deadline == Table.NEVER ? ExactTable.FOREVER : deadline - now;
  }

  /**
   * Returns the map's time in milliseconds, inside an update or if the key has a deadline. It never
   * goes back and all processes share it, so it suits times that are kept in the value.
   */
  public long now() {
    if (now == UNKNOWN) {
      if (lender == null) {
        throw new IllegalStateException("only the value that an update lends has the time");
      }
      now = lender.getAsLong();
    }
    return now;
  }

  /** Returns the index of the key in the batch of an {@link ExactMap#updateEach}, or else 0. */
  public int indexInBatch() {
    return index;
  }

  /** Becomes a copy of an array, and returns this. */
  public Value set(byte[] value) {
    return set(value, 0, value.length);
  }

  /** Becomes a copy of a range of an array, and returns this. */
  public Value set(byte[] value, int offset, int size) {
    Objects.checkFromIndexSize(offset, size, value.length);
    reserve(size);
    System.arraycopy(value, offset, bytes, 0, size);
    length = size;
    return written();
  }

  /**
   * Writes a little-endian number, after adding zeros if it lies past the end, and returns this.
   */
  public Value putLong(int offset, long value) {
    int end = Checks.intInRange("offset", offset, 0, ExactMap.MAX_VALUE_BYTES) + Long.BYTES;
    if (end > length) {
      reserve(end);
      Arrays.fill(bytes, length, end, (byte) 0);
      length = end;
    }
    LONGS.set(bytes, offset, value);
    return written();
  }

  /**
   * Makes the key expire so long from now, which is at once for 0 or less, and returns this. The
   * limit is 500 years. It makes no absent value present.
   */
  public Value expireAfter(long millis) {
    if (millis <= 0) {
      return remove();
    }
    deadline = now() + Checks.inRange("ttl-ms", millis, 1, Table.MAX_LIFE_MILLIS);
    changed = true;
    return this;
  }

  /** Takes the key's deadline away, and returns this. */
  public Value persist() {
    changed |= deadline != Table.NEVER;
    deadline = Table.NEVER;
    return this;
  }

  /** Becomes absent, and returns this. */
  public Value remove() {
    changed = true;
    present = false;
    length = 0;
    deadline = Table.NEVER;
    return this;
  }

  private Value written() {
    present = true;
    changed = true;
    return this;
  }

  private void reserve(int size) {
    if (ExactMap.checkLength(size) > bytes.length) {
      bytes = Arrays.copyOf(bytes, BitUtil.findNextPositivePowerOfTwo(size));
    }
  }
}
