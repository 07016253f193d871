package io.shmsketch.frequency;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyGroups;
import java.util.Arrays;
import org.agrona.BitUtil;

/** Sums a batch's weights by key, so that each key is updated once. Each thread has one. */
final class Tally {
  static final int MAX_KEYS = 1 << 15;

  private static final ThreadLocal<Tally> LOCAL = ThreadLocal.withInitial(() -> new Tally(1));

  private final char[] table; // entry + 1 by hash, probed linearly
  private final long[] hashes;
  private final long[] weights;
  private final int[] indices;
  private final boolean[] absent;
  private final HashGroup group = new HashGroup();
  private int mask;
  private int size;

  private Tally(int room) {
    table = new char[2 * room];
    hashes = new long[room];
    weights = new long[room];
    indices = new int[room];
    absent = new boolean[room];
  }

  /** Returns this thread's tally, emptied and ready for up to {@code keys} keys. */
  static Tally start(int keys) {
    int room = BitUtil.findNextPositivePowerOfTwo(Math.max(1, Math.min(keys, MAX_KEYS)));
    if (LOCAL.get().hashes.length < room) {
      LOCAL.set(new Tally(room));
    }
    Tally tally = LOCAL.get();
    tally.mask = 2 * room - 1;
    tally.clear();
    return tally;
  }

  void clear() {
    Arrays.fill(table, 0, mask + 1, (char) 0);
    size = 0;
  }

  void add(KeyGroups keys, int index, long hash, long weight) {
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

  int size() {
    return size;
  }

  /** Returns where an entry's key is in the batch. */
  int index(int entry) {
    return indices[entry];
  }

  long hash(int entry) {
    return hashes[entry];
  }

  /** Returns the hashes of a group's worth of entries. */
  HashGroup group(int from) {
    return group.fill(hashes, from, Math.min(HashGroup.MAX_SIZE, size - from));
  }

  long weight(int entry) {
    return weights[entry];
  }

  void setAbsent(int entry, boolean isAbsent) {
    absent[entry] = isAbsent;
  }

  /** Returns the weight of the absent keys that weigh at most {@code heaviest}. */
  long absentWeight(long heaviest) {
    long sum = 0;
    for (int entry = 0; entry < size; entry++) {
      sum = Counts.plus(sum, absent[entry] && weights[entry] <= heaviest ? weights[entry] : 0);
    }
    return sum;
  }

  /** Forgets the newest entries. Only reads may follow. */
  void removeLast(int count) {
    size -= count;
  }

  /** Forgets the absent keys that weigh at most {@code heaviest}. Only reads may follow. */
  void removeAbsent(long heaviest) {
    int kept = 0;
    for (int entry = 0; entry < size; entry++) {
      if (!absent[entry] || weights[entry] > heaviest) {
        weights[kept] = weights[entry];
        indices[kept++] = indices[entry];
      }
    }
    size = kept;
  }
}
