package io.shmsketch.internal.kernel.fuse;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import java.util.Arrays;

/**
 * The body of a fuse filter: the number of keys, a checksum, a multiplier for each shard, the cells
 * of each shard, and a spare word so that the last cell can be read as 8 bytes. It is written once,
 * before anyone else can see it. Zeros are an empty filter.
 */
public final class FuseTable {
  private static final int KEYS_OFFSET = 0;
  private static final int CHECKSUM_OFFSET = KEYS_OFFSET + Long.BYTES;
  private static final int MULTIPLIERS_OFFSET = CHECKSUM_OFFSET + Long.BYTES;

  // Where a batch keeps each key's values between its passes.
  private static final int SECOND = HashGroup.MAX_SIZE;
  private static final int THIRD = 2 * HashGroup.MAX_SIZE;
  private static final int WIDTH = 3 * HashGroup.MAX_SIZE;

  private final Memory memory;
  private final long base;
  private final FuseShape shape;
  private final FuseCells places;
  private final long firstBit;
  private final long bitsInShard;
  private final int shardShift;

  /** A copy, so that finding a key's cells reads no shared memory. */
  private final long[] multipliers;

  /** 1 if there are no keys, so that a stranger cannot match the zeros by chance, and else 0. */
  private final long neverMatches;

  /** Makes a table that can be filled if its memory is zeros, and be queried if it is finished. */
  public FuseTable(Memory memory, long base, FuseShape shape) {
    this.memory = memory;
    this.base = base;
    this.shape = shape;
    this.places = new FuseCells(shape);
    this.firstBit = multiplierOffset(shape.shards()) * Byte.SIZE;
    this.bitsInShard = shape.shardBytes() * Byte.SIZE;
    this.shardShift = Long.SIZE - 1 - shape.shardBits();
    this.multipliers = new long[shape.shards()];
    Arrays.setAll(multipliers, shard -> memory.getPlain(multiplierOffset(shard)));
    this.neverMatches = keys() == 0 ? 1 : 0;
  }

  public static long bytes(FuseShape shape) {
    return MULTIPLIERS_OFFSET + shape.shards() * (Long.BYTES + shape.shardBytes()) + Long.BYTES;
  }

  public long keys() {
    return memory.getPlain(base + KEYS_OFFSET);
  }

  public boolean contains(long hash) {
    int shard = shardOf(hash);
    long start = firstBit + shard * bitsInShard;
    long mixed = hash * multipliers[shard];
    int first = places.first(mixed);
    int third = places.third(mixed, first);
    long cells =
        bitsFrom(start + places.bitOffset(first))
            ^ bitsFrom(start + places.bitOffset(places.second(mixed, first)))
            ^ bitsFrom(start + places.bitOffset(third));
    return matches(hash, cells, places.width(third));
  }

  /** As {@link #contains}, with the reads in a loop of their own, so that their misses overlap. */
  public void containsEach(HashGroup group, boolean[] answers, int from) {
    long[] hashes = group.hashes();
    long[] work = group.scratch();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      int shard = shardOf(hashes[i]);
      long start = firstBit + shard * bitsInShard;
      long mixed = hashes[i] * multipliers[shard];
      int first = places.first(mixed);
      int third = places.third(mixed, first);
      work[i] = start + places.bitOffset(first);
      work[SECOND + i] = start + places.bitOffset(places.second(mixed, first));
      work[THIRD + i] = start + places.bitOffset(third);
      work[WIDTH + i] = places.width(third);
    }
    for (int i = 0; i < size; i++) {
      work[i] = bitsFrom(work[i]) ^ bitsFrom(work[SECOND + i]) ^ bitsFrom(work[THIRD + i]);
    }
    for (int i = 0; i < size; i++) {
      answers[from + i] = matches(hashes[i], work[i], (int) work[WIDTH + i]);
    }
  }

  private int shardOf(long hash) {
    return (int) (hash >>> 1 >>> shardShift); // One shift by all 64 bits would do nothing.
  }

  private boolean matches(long hash, long cells, int width) {
    return ((places.fingerprint(hash) ^ cells) << -width | neverMatches) == 0;
  }

  /** Returns the cell that starts at a bit, under bits of its neighbours. */
  private long bitsFrom(long bit) {
    return memory.getUnaligned(bit >>> 3) >>> (bit & 7);
  }

  /** Packs a shard's cells. Their bits above their widths are dropped. */
  void putShard(int shard, long multiplier, long[] cells) {
    memory.putPlain(multiplierOffset(shard), multiplier);
    long offset = (firstBit + shard * bitsInShard) / Byte.SIZE;
    long word = 0;
    int used = 0;
    for (int cell = 0; cell < shape.cells(); cell++) {
      int width = places.width(cell);
      long value = cells[cell] & ((1L << width) - 1);
      word |= value << used;
      used += width;
      if (used >= Long.SIZE) {
        memory.putPlain(offset, word);
        offset += Long.BYTES;
        used -= Long.SIZE;
        word = value >>> (width - used);
      }
    }
    if (used > 0) {
      memory.putPlain(offset, word);
    }
  }

  void finish(long keys) {
    memory.putPlain(base + KEYS_OFFSET, keys);
    memory.putPlain(base + CHECKSUM_OFFSET, checksum());
  }

  /**
   * Throws {@link SketchDamagedException} if the body has changed. Any cells are valid ones, and
   * the header's seal goes when a file is opened for writing, so the body has its own checksum.
   */
  public void verify() {
    if (memory.getPlain(base + CHECKSUM_OFFSET) != checksum()) {
      throw new SketchDamagedException("the cells do not match their checksum");
    }
  }

  /** A change to any one word changes this, and that of zeros is 0. */
  private long checksum() {
    long sum = keys();
    for (long at = multiplierOffset(0), end = base + bytes(shape); at < end; at += Long.BYTES) {
      sum = Long.rotateLeft(sum * Hashes.GOLDEN, Integer.SIZE) ^ memory.getPlain(at);
    }
    return sum;
  }

  private long multiplierOffset(int shard) {
    return base + MULTIPLIERS_OFFSET + (long) shard * Long.BYTES;
  }
}
