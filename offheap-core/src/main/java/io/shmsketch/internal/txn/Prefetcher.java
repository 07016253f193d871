package io.shmsketch.internal.txn;

import io.shmsketch.internal.KeyGroups;
import io.shmsketch.internal.Memory;
import java.util.function.IntToLongFunction;

/**
 * Brings into cache what searches of a large skip list are about to read. A search is a chain of
 * dependent misses, so this walks those of a batch in step, without branches, and their misses
 * overlap. It reads outside any transaction: a wrong value costs only time.
 */
public final class Prefetcher {
  private static final int MIN_CAPACITY = 1 << 16;
  private static final int MAX_STEPS = 128;

  private static final ThreadLocal<long[]> LOADS =
      ThreadLocal.withInitial(() -> new long[2 * KeyGroups.MAX_SIZE]);

  private final Memory memory;
  private final Members members;
  private final int[] levels;
  private final int capacity;

  Prefetcher(Memory memory, NodeLayout layout, Members members, int[] levels) {
    this.memory = memory;
    this.members = members;
    this.levels = levels;
    this.capacity = layout.capacity();
  }

  /** Prefetches a group's members, their places, and the places of their new scores. */
  public void group(KeyGroups group, IntToLongFunction newScore) {
    if (capacity < MIN_CAPACITY) {
      return;
    }
    long[] searches = group.scratch();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      searches[i] = node(members.bucket(group.hashes()[i]));
    }
    for (int i = 0;
        i < size;
        i++) { // the member is usually first in its bucket, and else mostly second
      int first = (int) searches[i];
      int record = members.record(Math.max(1, first));
      int second = node(record + NodeLayout.CHAIN);
      searches[i] =
          Members.stampMatches(peek(record + NodeLayout.STAMP), group.hashes()[i]) ? first : second;
    }
    for (int i = 0; i < size; i++) {
      searches[i] = (long) peek(entry(0, (int) searches[i]) + NodeLayout.SCORE) << Integer.SIZE;
      searches[size + i] = newScore.applyAsLong(group.start() + i);
    }
    walk(searches, 2 * size);
  }

  /**
   * Walks to the scores in the first {@code count} elements. Each step reads one entry per search,
   * all of which are loaded first. The next {@code count} elements hold a search's node and the one
   * that it looks at, and the low half of a score its level.
   */
  private void walk(long[] searches, int count) {
    long[] loads = LOADS.get();
    for (int i = 0; i < count; i++) {
      searches[i] = (searches[i] & (-1L << Integer.SIZE)) | (levels.length - 1);
      searches[count + i] = 0;
    }
    for (int step = 0, active = count; active > 0 && step < MAX_STEPS; step++) {
      int still = 0;
      for (int i = 0; i < active; i++) {
        long search = searches[i];
        int node = (int) (searches[count + i] >>> Integer.SIZE);
        int seen = (int) searches[count + i];
        int entry = entry((int) search, seen);
        long below = peek(entry + NodeLayout.SCORE) - (search >> Integer.SIZE);
        int forward =
            ((int) (below >> 63) & (-seen >> 31)) | (((seen ^ node) - 1) >> 31); // or 0: down
        int next = node ^ ((node ^ node(entry + NodeLayout.NEXT)) & forward);
        node ^= (node ^ seen) & forward;
        int level = (int) search + ~forward;
        searches[still] = search + ~forward;
        searches[count + still] = (long) node << Integer.SIZE | next;
        loads[still] = EngineLayout.data(entry(Math.max(0, level), next));
        still += ~level >>> 31;
      }
      active = still;
      memory.prefetch(loads, active);
    }
  }

  private int entry(int level, int node) {
    return SkipList.entry(levels, level, node);
  }

  private int node(int address) {
    return Math.min(peek(address) & Integer.MAX_VALUE, capacity);
  }

  private int peek(int address) {
    return (int) memory.getPlain(EngineLayout.data(address));
  }
}
