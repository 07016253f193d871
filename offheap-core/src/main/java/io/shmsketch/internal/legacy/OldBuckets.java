package io.shmsketch.internal.legacy;

import static io.shmsketch.internal.legacy.OldTable.padded;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Table;
import io.shmsketch.internal.window.SharedClock;

/**
 * Reads release 2's table without expiry: fixed buckets, and {@link OldChains} for the overflow.
 */
record OldBuckets(Memory memory, Shape shape, KeyHasher hasher) implements OldTable {
  private static final int SLOTS = 7;

  record Shape(long capacity, int maxKeyBytes) implements OldTable.Shape {
    Shape {
      Checks.inRange("capacity", capacity, 1, SketchSpec.MAX_SIZE_IN_BYTES / (2 * Long.BYTES));
    }

    long buckets() {
      return (2 * capacity + 8) / 9;
    }

    long slotBytes() {
      return Long.BYTES + padded(Math.min(maxKeyBytes, 24));
    }

    long bucketBytes() {
      return (SLOTS + 1) * slotBytes();
    }

    OldChains.Shape chains() {
      return new OldChains.Shape(
          capacity / 16 + 64, maxKeyBytes, Long.BYTES, buckets() * bucketBytes());
    }

    @Override
    public long bodyBytes() {
      return chains().bodyBytes();
    }

    @Override
    public OldTable attach(Memory memory, long body, long seed, KeyHasher hasher) {
      return new OldBuckets(memory, this, hasher);
    }
  }

  @Override
  public SharedClock time() {
    return new SharedClock(Memory.allocate(SharedClock.BYTES), 0, false);
  }

  @Override
  public void forEach(Visitor visitor) {
    OldChains chains = new OldChains(memory, shape.chains(), hasher);
    chains.forEach(
        found ->
            OldTable.pass(
                visitor,
                found.key(),
                found.memory().getPlain(found.value()),
                found.band(),
                Table.NEVER));
    for (long index = 0; index < shape.buckets(); index++) {
      long bucket = OldChains.RESERVED_OFFSET + index * shape.bucketBytes();
      for (int slot = 0; slot < SLOTS; slot++) {
        if ((memory.getVolatile(bucket) >>> (Byte.SIZE * slot) & 0x80) == 0) {
          continue;
        }
        long bandAndLength = memory.getPlain(bucket + Long.BYTES) >>> (9 * slot);
        int length = (int) (bandAndLength & 0x7F) - 1;
        long at = bucket + (slot + 1) * shape.slotBytes();
        if (length < 0
            || length > shape.maxKeyBytes
            || at + Long.BYTES + length > bucket + shape.bucketBytes()) {
          throw OldTable.damaged();
        }
        byte[] key = new byte[length];
        memory.getBytes(at + Long.BYTES, key, 0, length);
        if (Hashes.reduce(hasher.hashStored(key) * Hashes.GOLDEN, shape.buckets()) != index) {
          throw OldTable.damaged();
        }
        long word = memory.getPlain(at);
        if ((word & 1) == 0 || !chains.contains(key)) { // A newer record there hides this one.
          OldTable.pass(visitor, key, word, bandAndLength >>> 7 & 3, Table.NEVER);
        }
      }
    }
  }
}
