package io.shmsketch.internal.legacy;

import static io.shmsketch.internal.legacy.OldTable.padded;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.SharedClock;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.agrona.BitUtil;

/** Reads release 2's table with expiry: chains of records in a ring of slots. */
record OldRing(Memory memory, long body, Shape shape, long seed, KeyHasher hasher)
    implements OldTable {
  private static final long HEADS = 768;
  private static final int SLOT_KEY_BYTES = 40;
  private static final int NAME_BITS = 50;
  private static final long NAME_MASK = (1L << NAME_BITS) - 1;

  record Shape(long heads, long lifeMillis, int maxKeyBytes) implements OldTable.Shape {
    Shape {
      Checks.inRange("capacity", heads, 1, 2_000_000_000);
      Checks.maxKeyBytes(maxKeyBytes);
    }

    long slots() {
      return heads + heads / 64 + 16;
    }

    long slotOffset(long slot) {
      long first = BitUtil.align(HEADS + heads * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
      return first + slot * (3 * Long.BYTES + padded(Math.min(maxKeyBytes, SLOT_KEY_BYTES)));
    }

    long tailOffset(long slot) {
      return slotOffset(slots()) + slot * padded(Math.max(0, maxKeyBytes - SLOT_KEY_BYTES));
    }

    @Override
    public long bodyBytes() {
      return tailOffset(slots());
    }

    @Override
    public OldTable attach(Memory memory, long body, long seed, KeyHasher hasher) {
      return new OldRing(memory, body, this, seed, hasher);
    }
  }

  private record Newest(long word, long band) {}

  @Override
  public SharedClock time() {
    return new SharedClock(memory, body, false);
  }

  @Override
  public void forEach(Visitor visitor) {
    long now = time().recorded();
    for (long head = 0; head < shape.heads; head++) {
      visitChain(head, now, visitor);
    }
  }

  /**
   * A key has the value of its newest record, and the deadline of the first that continues none.
   */
  private void visitChain(long head, long now, Visitor visitor) {
    int slotBits = Long.SIZE - Long.numberOfLeadingZeros(shape.slots());
    Map<ByteBuffer, Newest> newest = new HashMap<>();
    Set<ByteBuffer> passed = new HashSet<>();
    Set<Long> met = new HashSet<>();
    for (long name = memory.getVolatile(body + HEADS + head * Long.BYTES) & NAME_MASK;
        name != 0; ) {
      long slot = (name & ((1L << slotBits) - 1)) - 1;
      if (slot < 0 || slot >= shape.slots() || !met.add(name)) {
        throw OldTable.damaged();
      }
      long at = body + shape.slotOffset(slot);
      long stamp = memory.getPlain(at);
      long deadline = stamp >>> 20;
      if (deadline <= now || name != ((stamp << slotBits | (slot + 1)) & NAME_MASK)) {
        return;
      }
      long mask = Hashes.derive(seed ^ name, 1);
      long link = memory.getPlain(at + Long.BYTES) ^ mask;
      byte[] key = keyIn(slot, (int) (link >>> NAME_BITS) & 0x7FF, mask);
      if (Hashes.reduce(hasher.hashStored(key), shape.heads) != head
          || deadline > now + shape.lifeMillis) {
        throw OldTable.damaged();
      }
      Newest own = new Newest(memory.getPlain(at + 2 * Long.BYTES) ^ mask, link >>> 61 & 3);
      Newest value = newest.computeIfAbsent(ByteBuffer.wrap(key), first -> own);
      if (link >= 0 && passed.add(ByteBuffer.wrap(key))) {
        OldTable.pass(visitor, key, value.word, value.band, deadline);
      }
      name = link & NAME_MASK;
    }
  }

  private byte[] keyIn(long slot, int length, long mask) {
    if (length > shape.maxKeyBytes) {
      throw OldTable.damaged();
    }
    byte[] key = new byte[length];
    int inSlot = Math.min(length, SLOT_KEY_BYTES);
    memory.getBytes(body + shape.slotOffset(slot) + 3 * Long.BYTES, key, 0, inSlot);
    if (length > inSlot) {
      memory.getBytes(body + shape.tailOffset(slot), key, inSlot, length - inSlot);
    }
    for (int i = 0; i < length; i++) {
      key[i] ^= (byte) (mask >>> (i % Long.BYTES * Byte.SIZE));
    }
    return key;
  }
}
