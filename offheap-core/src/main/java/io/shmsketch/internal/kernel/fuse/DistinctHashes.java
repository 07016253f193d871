package io.shmsketch.internal.kernel.fuse;

import io.shmsketch.internal.key.Hashes;
import java.util.Arrays;

/**
 * Collects hashes on the heap, in <em>partitions</em> by their top bits, so that a shard of any
 * filter is a run of whole partitions.
 *
 * <p>An add only appends. A partition drops its repeats whenever it has doubled, with a hash table
 * that is small enough to stay in the cache. So this takes 8 bytes for each add, and never more
 * than 16 for each distinct hash. A partition is made of small blocks, since one array would be
 * copied as it grew, and the collector would need twice the space for it.
 */
public final class DistinctHashes {
  private static final int PARTITION_BITS = FuseShape.MAX_SHARD_BITS;
  private static final int BLOCK_SIZE = 256;

  private final Partition[] partitions = new Partition[1 << PARTITION_BITS];
  private long[] table = {};

  private static final class Partition {
    long[][] blocks = {};
    long[] last = {};
    int size;

    /** So many hashes at the start are known to differ. */
    int distinct;

    long get(int index) {
      return blocks[index / BLOCK_SIZE][index % BLOCK_SIZE];
    }

    void set(int index, long hash) {
      blocks[index / BLOCK_SIZE][index % BLOCK_SIZE] = hash;
    }
  }

  public DistinctHashes() {
    Arrays.setAll(partitions, index -> new Partition());
  }

  public void add(long hash) {
    Partition partition = partitions[(int) (hash >>> -PARTITION_BITS)];
    if (partition.size % BLOCK_SIZE == 0) {
      makeRoom(partition);
    }
    partition.last[partition.size++ % BLOCK_SIZE] = hash;
  }

  private void makeRoom(Partition partition) {
    if (partition.size >= 2 * Math.max(partition.distinct, BLOCK_SIZE)) {
      dropRepeats(partition);
    }
    if (partition.size % BLOCK_SIZE != 0) {
      return;
    }
    int block = partition.size / BLOCK_SIZE;
    if (block == partition.blocks.length) {
      partition.blocks = Arrays.copyOf(partition.blocks, 2 * block + 1);
    }
    if (partition.blocks[block] == null) {
      partition.blocks[block] = new long[BLOCK_SIZE];
    }
    partition.last = partition.blocks[block];
  }

  /** Drops all repeats, and returns how many hashes are left. */
  public long count() {
    long count = 0;
    for (Partition partition : partitions) {
      dropRepeats(partition);
      count += partition.size;
    }
    return count;
  }

  private void dropRepeats(Partition partition) {
    if (partition.size == partition.distinct) {
      return;
    }
    int slots = 4 * Integer.highestOneBit(partition.size);
    if (table.length < slots) {
      table = new long[slots];
    }
    // No hash of this partition has these top bits, so this value can mark an empty slot.
    long empty = ~partition.get(0);
    Arrays.fill(table, 0, slots, empty);
    int shift = Long.SIZE - Integer.numberOfTrailingZeros(slots);
    int kept = 0;
    for (int i = 0; i < partition.size; i++) {
      long hash = partition.get(i);
      int slot = (int) ((hash * Hashes.GOLDEN) >>> shift);
      while (table[slot] != empty && table[slot] != hash) {
        slot = (slot + 1) & (slots - 1);
      }
      if (table[slot] == empty) {
        table[slot] = hash;
        partition.set(kept++, hash);
      }
    }
    partition.size = kept;
    partition.distinct = kept;
    partition.last = partition.blocks[(kept - 1) / BLOCK_SIZE];
  }

  /** Returns the most hashes that any shard has, as of the last {@link #count}. */
  public int largestShard(int shardBits) {
    int[] sizes = new int[1 << shardBits];
    for (int i = 0; i < partitions.length; i++) {
      sizes[i >> (PARTITION_BITS - shardBits)] += partitions[i].size;
    }
    return Arrays.stream(sizes).max().orElseThrow();
  }

  /** Copies a shard's hashes to the start of an array, and returns how many they are. */
  int copyShard(int shardBits, int shard, long[] target) {
    int each = partitions.length >> shardBits;
    int copied = 0;
    for (int i = shard * each; i < (shard + 1) * each; i++) {
      Partition partition = partitions[i];
      for (int from = 0; from < partition.size; from += BLOCK_SIZE) {
        int length = Math.min(BLOCK_SIZE, partition.size - from);
        System.arraycopy(partition.blocks[from / BLOCK_SIZE], 0, target, copied, length);
        copied += length;
      }
    }
    return copied;
  }
}
