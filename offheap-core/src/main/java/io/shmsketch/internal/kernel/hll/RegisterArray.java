package io.shmsketch.internal.kernel.hll;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * The HyperLogLog algorithm, on 2^precision {@link Registers} that start at {@code base}. A
 * register only rises, by a CAS of the word that holds it, so a stale or killed writer does no
 * harm.
 */
public record RegisterArray(Memory memory, long base, int precision) {
  public int bytes() {
    return 1 << precision;
  }

  /**
   * Counts a key, and returns whether that raised a register. The first read is plain, so callers
   * refresh first. This is static because reading a record's fields would add a tenth to so short a
   * call.
   */
  public static boolean add(Memory memory, long base, int precision, long hash) {
    int index = Registers.index(hash, precision);
    // A key's rank is one more than these zeros, and is seldom needed.
    if (Long.numberOfLeadingZeros(hash << precision) >= rankAt(memory, base, index)) {
      long ranks = Registers.only(index % Long.BYTES, Registers.rank(hash, precision));
      return raise(memory, base + (index & -Long.BYTES), ranks);
    }
    return false;
  }

  private static int rankAt(Memory memory, long base, int index) {
    return Registers.get(memory.getPlain(base + (index & -Long.BYTES)), index & (Long.BYTES - 1));
  }

  /** Raises each of the eight registers from {@code first} to at least its rank in a word. */
  public void raise(int first, long ranks) {
    raise(memory, base + first, ranks);
  }

  private static boolean raise(Memory memory, long offset, long ranks) {
    while (true) {
      long seen = memory.getOpaque(offset);
      long raised = Registers.max(seen, ranks);
      if (raised == seen || memory.compareAndSet(offset, seen, raised)) {
        return raised != seen;
      }
    }
  }

  /** Adds a sketch of the same precision. */
  public void merge(RegisterArray source) {
    for (int first = 0; first < bytes(); first += Long.BYTES) {
      raise(first, source.memory.getOpaque(source.base + first));
    }
  }

  public void readInto(RegisterSink sink) {
    for (long offset = base, end = base + bytes(); offset < end; offset += Long.BYTES) {
      sink.add(memory.getPlain(offset), Long.BYTES);
    }
  }

  public byte[] toByteArray() {
    byte[] registers = new byte[bytes()];
    memory.getBytes(base, registers, 0, registers.length);
    VarHandle.acquireFence();
    memory.refresh(); // A map may have given these bytes to another key.
    return registers;
  }

  /** Throws {@link SketchDamagedException} if a register holds a rank that no hash has. */
  public void verify() {
    for (int index = 0; index < bytes(); index++) {
      if (rankAt(memory, base, index) > Registers.maxRank(precision)) {
        throw new SketchDamagedException("an impossible register at byte " + (base + index));
      }
    }
  }
}
