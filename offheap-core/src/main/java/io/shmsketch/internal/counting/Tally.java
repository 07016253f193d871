package io.shmsketch.internal.counting;

import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;
import org.agrona.BitUtil;

/**
 * Sums the weights of a batch by key, so that a sketch updates each key once. An entry is one
 * distinct key. It holds the key's place in the batch, and not its bytes. A stream summary also
 * marks the entries that it does not hold as absent, to drop the lightest of them together.
 */
public final class Tally extends Scratch {
  public static final int MAX_KEYS = 1 << 15;

  private static final ScratchPool<Tally> POOL = new ScratchPool<>(Tally::new);

  private final HashGroup group = new HashGroup();
  private char[] table = {}; // entry + 1 by hash, probed linearly
  private long[] hashes = {};
  private long[] weights = {};
  private int[] indices = {};
  private boolean[] absent = {};
  private int mask;
  private int size;

  private Tally() {}

  public static Tally borrow() {
    return POOL.borrow();
  }

  /** Empties the tally, and readies it for a batch of so many keys. */
  public void start(int keys) {
    int room = BitUtil.findNextPositivePowerOfTwo(Math.max(1, Math.min(keys, MAX_KEYS)));
    if (hashes.length < room) {
      table = new char[2 * room];
      weights = new long[room];
      indices = new int[room];
      absent = new boolean[room];
      hashes = new long[room];
    }
    mask = 2 * room - 1;
    clear();
  }

  public void clear() {
    Arrays.fill(table, 0, mask + 1, (char) 0);
    size = 0;
  }

  public void add(KeyGroups keys, int index, long hash, long weight) {
    int slot = (int) hash & mask;
    for (int entry; (entry = table[slot] - 1) >= 0; slot = (slot + 1) & mask) {
      if (hashes[entry] == hash && keys.sameKey(indices[entry], index)) {
        weights[entry] = Counts.plus(weights[entry], weight);
        return;
      }
    }
    hashes[size] = hash;
    weights[size] = weight;
    indices[size] = index;
    table[slot] = (char) ++size;
  }

  public int size() {
    return size;
  }

  /** Returns an entry's key, from the batch that it came in. */
  public KeyView key(KeyGroups keys, int entry) {
    return keys.key(indices[entry], hashes[entry]);
  }

  public long hash(int entry) {
    return hashes[entry];
  }

  /** Returns the hashes of a group's worth of entries. */
  public HashGroup group(int from) {
    return group.fill(hashes, from, Math.min(HashGroup.MAX_SIZE, size - from));
  }

  public long weight(int entry) {
    return weights[entry];
  }

  public void setAbsent(int entry, boolean isAbsent) {
    absent[entry] = isAbsent;
  }

  /** Returns the weight of the absent keys that weigh at most {@code heaviest}. */
  public long absentWeight(long heaviest) {
    long sum = 0;
    for (int entry = 0; entry < size; entry++) {
      sum = Counts.plus(sum, absent[entry] && weights[entry] <= heaviest ? weights[entry] : 0);
    }
    return sum;
  }

  /** Forgets the newest entries. Only reads may follow. */
  public void removeLast(int count) {
    size -= count;
  }

  /** Forgets the absent keys that weigh at most {@code heaviest}. Only reads may follow. */
  public void removeAbsent(long heaviest) {
    int kept = 0;
    for (int entry = 0; entry < size; entry++) {
      if (!absent[entry] || weights[entry] > heaviest) {
        hashes[kept] = hashes[entry];
        weights[kept] = weights[entry];
        indices[kept++] = indices[entry];
      }
    }
    size = kept;
  }
}
