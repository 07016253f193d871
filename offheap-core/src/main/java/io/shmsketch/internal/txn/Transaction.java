package io.shmsketch.internal.txn;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * A consistent view of an {@link Engine}'s data, as an array of ints, with buffered writes. Each
 * thread has one, so transactions do not nest.
 *
 * <p>A read never returns a value from after the view's sequence: it restarts the transaction
 * instead. So code on top is sequential, and anything impossible that it meets is damage.
 */
public final class Transaction {
  private static final ThreadLocal<Transaction> LOCAL = ThreadLocal.withInitial(Transaction::new);
  private static final int INDEX_BITS = 12;

  private final int[] addresses = new int[EngineLayout.MAX_WRITES];
  private final int[] values = new int[EngineLayout.MAX_WRITES];
  private final short[] slots = new short[EngineLayout.MAX_WRITES];
  private final short[] index = new short[1 << INDEX_BITS]; // entry + 1 by address, probed linearly
  private final int[] scratch = new int[32];

  private int size;

  @SuppressWarnings("NullAway.Init") // set by begin, before any use
  private Memory memory;

  private int words;
  private long sequence;

  private Transaction() {}

  static Transaction local() {
    return LOCAL.get();
  }

  void begin(Memory memory, int words, long sequence) {
    while (size > 0) {
      index[slots[--size]] = 0;
    }
    this.memory = memory;
    this.words = words;
    this.sequence = sequence;
  }

  @SuppressWarnings("NullAway") // so that a thread does not keep a sketch's memory alive
  void end() {
    memory = null;
  }

  public int get(int address) {
    if (size > 0) {
      int entry = index[slotOf(address)];
      if (entry != 0) {
        return values[entry - 1];
      }
    }
    return (int) committed(address);
  }

  public void set(int address, int value) {
    int slot = slotOf(checked(address));
    if (index[slot] == 0) {
      if (size == EngineLayout.MAX_WRITES) {
        throw new SketchDamagedException("an update is larger than a log");
      }
      addresses[size] = address;
      slots[size] = (short) slot;
      index[slot] = (short) ++size;
    }
    values[index[slot] - 1] = value;
  }

  public void add(int address, int delta) {
    set(address, get(address) + delta);
  }

  /** Reads two words, the high half first. */
  public long getLong(int address) {
    return (long) get(address) << Integer.SIZE | Integer.toUnsignedLong(get(address + 1));
  }

  public void setLong(int address, long value) {
    set(address, (int) (value >>> Integer.SIZE));
    set(address + 1, (int) value);
  }

  /** Returns working space for the operation. */
  public int[] scratch() {
    return scratch;
  }

  int size() {
    return size;
  }

  int address(int entry) {
    return addresses[entry];
  }

  int value(int entry) {
    return values[entry];
  }

  /** Returns a whole data word, without this transaction's writes. */
  long committed(int address) {
    long word = memory.getPlain(EngineLayout.data(checked(address)));
    int ahead = (int) (word >>> Integer.SIZE) - (int) sequence;
    if (ahead > 0) {
      requireAncient(ahead);
    }
    return word;
  }

  /**
   * A tag ahead of the view is a conflict, unless no commit has reached it: then it has wrapped.
   */
  private void requireAncient(int ahead) {
    if (ahead <= commitsSinceBegin()) {
      throw Conflict.INSTANCE;
    }
  }

  /** Returns false if so many commits have passed that a tag could have been misread as older. */
  boolean isRecent() {
    return commitsSinceBegin() < Integer.MAX_VALUE;
  }

  private long commitsSinceBegin() {
    VarHandle.acquireFence();
    return EngineLayout.sequenceOf(memory.getVolatile(EngineLayout.COMMIT_OFFSET)) - sequence;
  }

  private int checked(int address) {
    if (address < 0 || address >= words) {
      throw new SketchDamagedException("a link points outside it");
    }
    return address;
  }

  private int slotOf(int address) {
    int slot = (address * 0x9E3779B1) >>> -INDEX_BITS;
    while (index[slot] != 0 && addresses[index[slot] - 1] != address) {
      slot = (slot + 1) & (index.length - 1);
    }
    return slot;
  }
}
