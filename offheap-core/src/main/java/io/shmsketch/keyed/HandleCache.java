package io.shmsketch.keyed;

import io.shmsketch.Sketch;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.type.Nest;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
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
  /**
   * Its fields are final, so a thread that finds it without synchronizing sees the whole handle.
   *
   * @param key the key, which a caller must compare, or null if the tag is the key itself
   */
  record Entry<T extends Sketch>(long tag, @Nullable Object key, T sketch) {
    /** Returns whether the key is present, for an update or for a query. */
    boolean isPresent(boolean forUpdate) {
      return Nest.tenancyOf(sketch) instanceof Resident<?> window
          ? window.isPresent(forUpdate)
          : Nest.isInPlace(sketch);
    }
  }

  private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(Entry[].class);
  private static final int FIRST_SLOTS = 64;
  private static final int MAX_SLOTS = 1 << 30;

  /** Tags may come from adversaries, so they must not be able to tell which ones collide. */
  private final long salt = ThreadLocalRandom.current().nextLong();

  /** A table has only final fields, so it needs no ordering. A thread may see an older one. */
  private Table<T> table = new Table<>(FIRST_SLOTS);

  private static final class Table<T extends Sketch> {
    final @Nullable Entry<T>[] slots;
    final int shift;
    final AtomicInteger used = new AtomicInteger();

    @SuppressWarnings("unchecked") // an array cannot have a type argument
    Table(int size) {
      slots = (Entry<T>[]) new Entry<?>[size];
      shift = Long.numberOfLeadingZeros(size - 1);
    }
  }

  @Nullable Entry<T> get(long tag) {
    Table<T> current = table;
    @Nullable Entry<T>[] slots = current.slots;
    for (int at = start(tag, current); ; at++) {
      Entry<T> entry = slots[at & (slots.length - 1)];
      if (entry == null || entry.tag == tag) {
        return entry;
      }
    }
  }

  /** Adds an entry, in place of any with its tag. */
  void offer(Entry<T> entry) {
    Table<T> current = table;
    int size = current.slots.length;
    // Past half full, the table is waiting to be replaced. Empty slots must remain to end a search.
    if (current.used.get() > size / 2) {
      return;
    }
    int used = current.used.incrementAndGet();
    if (used <= size / 2) {
      insert(current, entry);
    }
    // Slots are cheap beside handles, and each further probe costs a cache miss.
    if (used == size / 4 && size < MAX_SLOTS) {
      table = rebuilt(current);
    }
  }

  private Table<T> rebuilt(Table<T> old) {
    List<Entry<T>> live = new ArrayList<>();
    for (Entry<T> entry : old.slots) {
      if (entry != null && Nest.isInPlace(entry.sketch)) {
        live.add(entry);
      }
    }
    // The count must stay below the one that starts the next rebuild, or that would never come.
    int size = Math.min(2 * old.slots.length, BitUtil.findNextPositivePowerOfTwo(6 * live.size()));
    Table<T> next = new Table<>(Math.max(FIRST_SLOTS, size));
    live.forEach(entry -> insert(next, entry));
    next.used.set(Math.min(live.size(), next.slots.length / 4 - 1));
    return next;
  }

  private void insert(Table<T> target, Entry<T> entry) {
    for (int at = start(entry.tag, target); ; at++) {
      int slot = at & (target.slots.length - 1);
      Entry<?> found =
          (Entry<?>) SLOTS.compareAndExchange(target.slots, slot, (Entry<?>) null, entry);
      if (found == null) {
        return;
      }
      if (found.tag == entry.tag) {
        SLOTS.setRelease(target.slots, slot, entry);
        return;
      }
    }
  }

  /** Fibonacci hashing, whose top bits depend on every bit of the tag. */
  private int start(long tag, Table<T> in) {
    return (int) (((tag ^ salt) * Hashes.GOLDEN) >>> in.shift);
  }
}
