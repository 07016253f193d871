package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Remembers handles on the heap, each under a 64-bit <em>tag</em>, so that a lookup need not make
 * one. It is a hash table with linear probing, and takes no lock.
 *
 * <p>The caller checks that an entry's key is still there. An entry may be lost, at the small cost
 * of making its handle again. That keeps growth simple: one thread copies the entries that are
 * still of use, and what others add to the old table meanwhile is dropped.
 */
final class HandleCache<T extends Sketch> {
  /** The number of no entry. */
  static final int NONE = -1;

  private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(int[].class);
  private static final int FIRST_ENTRIES = 16;
  private static final int MAX_ENTRIES = 1 << 28;

  /** Slots are cheap beside handles, and each further probe is a mispredicted branch. */
  private static final int SLOTS_PER_ENTRY = 4;

  private final boolean keepsKeys;

  /** A table has only final fields, so it needs no ordering. A thread may see an older one. */
  private Table<T> table;

  /**
   * Entries are numbered in the order of their arrival, and a slot holds only a number. References
   * in the slots would be written all over a large array, and the collector would take longer to
   * find and follow them than the map takes to add their keys.
   *
   * <p>An entry also says where its key's lease is, so the cache misses for the handle and for its
   * region overlap. It is written once, before its slot. A reader that sees the slot first finds
   * zeros, which are no salted tag that anyone could choose, no key and no handle.
   */
  static final class Table<T extends Sketch> {
    /** Tags may come from adversaries, so they must not be able to tell which ones collide. */
    private final long salt = ThreadLocalRandom.current().nextLong();

    /** One more than the number of an entry, or 0. */
    private final int[] slots;

    private final int shift;
    private final AtomicInteger used = new AtomicInteger();

    /** Two for each entry: its salted tag, and its key's term above the offset of the lease. */
    private final long[] words;

    private final @Nullable Memory[] memories;
    private final @Nullable Object[] keys;
    private final @Nullable T[] sketches;

    @SuppressWarnings("unchecked") // an array cannot have a type argument
    private Table(int entries, boolean keepsKeys) {
      slots = new int[SLOTS_PER_ENTRY * entries];
      shift = Long.numberOfLeadingZeros(slots.length - 1);
      words = new long[2 * entries];
      memories = new Memory[entries];
      keys = new Object[keepsKeys ? entries : 0];
      sketches = (T[]) new Sketch[entries];
    }

    /** Returns the number of the entry that has a tag, or {@link #NONE}. */
    int find(long tag) {
      long salted = tag ^ salt;
      for (int at = start(salted); ; at++) {
        int entry = slots[at & (slots.length - 1)] - 1;
        if (entry == NONE || words[2 * entry] == salted) {
          return entry;
        }
      }
    }

    @Nullable Object key(int entry) {
      return entry == NONE ? null : keys[entry];
    }

    @Nullable T sketch(int entry) {
      return sketches[entry];
    }

    /**
     * Returns the lease of an entry's key, or 0 if its term is over. The caller refreshes first.
     */
    long lease(int entry) {
      Memory memory = entry == NONE ? null : memories[entry];
      if (memory == null) {
        return 0;
      }
      long place = words[2 * entry + 1];
      long lease = memory.getPlain(place & ~Region.TERM_MASK);
      return Region.isSameTerm(lease, place) ? lease : 0;
    }

    private void put(
        int entry,
        long tag,
        @Nullable Object key,
        @Nullable T sketch,
        @Nullable Memory memory,
        long place) {
      long salted = tag ^ salt;
      VarHandle.releaseFence(); // A thread that finds the handle must see all of it.
      words[2 * entry] = salted;
      words[2 * entry + 1] = place;
      memories[entry] = memory;
      sketches[entry] = sketch;
      if (key != null) {
        keys[entry] = key;
      }
      for (int at = start(salted); ; at++) {
        int slot = at & (slots.length - 1);
        int found = (int) SLOTS.compareAndExchange(slots, slot, 0, entry + 1) - 1;
        if (found == NONE) {
          return;
        }
        if (words[2 * found] == salted) {
          SLOTS.setRelease(slots, slot, entry + 1);
          memories[found] = null; // The next rebuild drops that entry.
          return;
        }
      }
    }

    /** Fibonacci hashing, whose top bits depend on every bit of the tag. */
    private int start(long salted) {
      return (int) ((salted * Hashes.GOLDEN) >>> shift);
    }
  }

  /** Makes a cache whose entries have keys for the caller to compare, unless the tag is the key. */
  HandleCache(boolean keepsKeys) {
    this.keepsKeys = keepsKeys;
    this.table = new Table<>(FIRST_ENTRIES, keepsKeys);
  }

  /** Returns the table of the moment. An entry's number means nothing in any other. */
  Table<T> table() {
    return table;
  }

  /** Adds an entry, in place of any with its tag. */
  void offer(long tag, @Nullable Object key, Resident<T> resident) {
    Table<T> current = table;
    int room = current.sketches.length;
    // A full table is waiting to be replaced, by the thread that takes its last entry.
    int entry = current.used.get() < room ? current.used.getAndIncrement() : room;
    if (entry < room) {
      long place = (resident.ticket & Region.TERM_MASK) | resident.offset;
      current.put(entry, tag, key, resident.sketch, resident.memory, place);
    }
    if (entry == room - 1 && room < MAX_ENTRIES) {
      table = rebuilt(current);
    }
  }

  private Table<T> rebuilt(Table<T> old) {
    int[] live =
        IntStream.range(0, old.sketches.length).filter(entry -> old.lease(entry) != 0).toArray();
    int room = BitUtil.findNextPositivePowerOfTwo(live.length + live.length / 2);
    Table<T> next = new Table<>(Math.max(FIRST_ENTRIES, room), keepsKeys);
    for (int entry : live) {
      next.put(
          next.used.getAndIncrement(),
          old.words[2 * entry] ^ old.salt,
          keepsKeys ? old.keys[entry] : null,
          old.sketches[entry],
          old.memories[entry],
          old.words[2 * entry + 1]);
    }
    return next;
  }
}
