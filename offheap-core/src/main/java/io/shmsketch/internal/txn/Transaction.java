package io.shmsketch.internal.txn;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.lang.invoke.VarHandle;

/**
 * A consistent view of an {@link Engine}'s data as an array of ints. Its writes stay private until
 * the engine commits them.
 *
 * <p>The view is of the commit at which it began. A read that meets a word from a later commit
 * restarts the transaction, and never returns that word. So the code on top can be written as if it
 * were alone, and anything impossible that it meets is damage.
 */
public final class Transaction extends Scratch {
  private static final ScratchPool<Transaction> POOL = new ScratchPool<>(Transaction::new);
  private static final int INDEX_BITS = 12;

  private final int[] addresses = new int[EngineLayout.MAX_WRITES];
  private final int[] values = new int[EngineLayout.MAX_WRITES];
  private final short[] slots = new short[EngineLayout.MAX_WRITES];
  private final short[] index = new short[1 << INDEX_BITS]; // entry + 1 by address, probed linearly
  private final int[] scratch = new int[64];
  private final KeyView storedKey = new KeyView();

  private int size;

  /** A bit for each run of 16 addresses that has been written, shared by every 64th run. */
  private long writtenRuns;

  @SuppressWarnings("NullAway.Init") // set by begin, before any use
  private Memory memory;

  private long commitOffset;
  private long dataOffset;
  private int words;
  private long sequence;

  private Transaction() {}

  static Transaction borrow() {
    return POOL.borrow();
  }

  void begin(Memory memory, EngineLayout layout, long sequence) {
    while (size > 0) {
      index[slots[--size]] = 0;
    }
    this.writtenRuns = 0;
    this.memory = memory;
    this.commitOffset = layout.commit();
    this.dataOffset = layout.data(0);
    this.words = layout.words();
    this.sequence = sequence;
  }

  @Override
  @SuppressWarnings("NullAway") // so that the pool does not keep a sketch's memory alive
  public void close() {
    memory = null;
    super.close();
  }

  public int get(int address) {
    if ((writtenRuns & runOf(address)) != 0) {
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
      writtenRuns |= runOf(address);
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

  /** Returns whether one commit could hold the writes so far and so many more. */
  public boolean hasRoomFor(int writes) {
    return size + writes <= EngineLayout.MAX_WRITES;
  }

  /** Returns working space for the operation. */
  public int[] scratch() {
    return scratch;
  }

  /** Returns working space for one key that the operation reads from the data. */
  public KeyView storedKey() {
    return storedKey;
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
    long word = memory.getPlain(dataOffset + (long) checked(address) * Long.BYTES);
    int ahead = (int) (word >>> Integer.SIZE) - (int) sequence;
    if (ahead > 0) {
      restartUnlessTagWrapped(ahead);
    }
    return word;
  }

  /**
   * A tag ahead of the view means a newer commit. If no commit has reached that tag yet, the word
   * is instead so old that the 32 bits have wrapped round, and it is safe to use.
   */
  private void restartUnlessTagWrapped(int ahead) {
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
    return EngineLayout.sequenceOf(memory.getVolatile(commitOffset)) - sequence;
  }

  private int checked(int address) {
    if (address < 0 || address >= words) {
      throw new SketchDamagedException("a link points outside it");
    }
    return address;
  }

  private static long runOf(int address) {
    return 1L << (address >>> 4);
  }

  private int slotOf(int address) {
    int slot = (address * 0x9E3779B1) >>> -INDEX_BITS;
    while (index[slot] != 0 && addresses[index[slot] - 1] != address) {
      slot = (slot + 1) & (index.length - 1);
    }
    return slot;
  }
}
