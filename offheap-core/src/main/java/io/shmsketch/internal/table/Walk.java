package io.shmsketch.internal.table;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.KeyView;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the entries of a table while writers go on. Each bucket is seen at one moment, and
 * each hash belongs to one visit however buckets split meanwhile. So a key that is held throughout
 * is passed exactly once.
 */
public final class Walk {
  /** Receives an entry, whose array may be reused once the call returns. */
  public interface Visitor {
    void visit(Item item);
  }

  /** A cursor is a hash's low bits in reverse order, so that each bucket is one range of them. */
  private static final int CURSOR_BITS = 52;

  private final Table table;
  private final long time;
  private final Lookup entry = Lookup.of(new KeyView());
  private final Bucket bucket = entry.bucket;
  private final Entries entries = bucket.entries;
  private final List<byte[]> outside = new ArrayList<>();

  /** Prepares to visit the entries that have not expired by a time. */
  public Walk(Table table, long time) {
    this.table = table;
    this.time = time;
  }

  /** Counts the entries, but stops at the first bucket that brings the count up to a limit. */
  public long count(long limit) {
    return visitAll(limit, null);
  }

  private long visitAll(long limit, @Nullable Visitor visitor) {
    long count = 0;
    int bits = table.heads.newest().bits();
    for (long index = 0; index < 1L << bits && count < limit; index++) {
      count += visit(index, bits, visitor);
    }
    return count;
  }

  /**
   * Visits and counts every entry. The order of the buckets spreads the keys evenly over any other
   * table, even a smaller one with the same seed.
   */
  public long forEach(Visitor visitor) {
    return visitAll(Long.MAX_VALUE, visitor);
  }

  /** Visits and counts the entries whose hashes end with so many bits of an index. */
  private long visit(long index, int bits, @Nullable Visitor visitor) {
    do {
      bucket.read(table, index, false);
      if (bucket.bits() > bits) {
        return visit(index, bits + 1, visitor) + visit(index | 1L << bits, bits + 1, visitor);
      }
      boolean shared = bucket.bits() < bits || bucket.isFrozen();
      keepLive(shared, cursorOf(index), cursorOf(index) + width(bits));
    } while (visitor != null && !readOutside());
    return visitor == null ? entries.count() : pass(visitor);
  }

  /**
   * Visits whole buckets from a cursor until it has passed so many entries, or has seen ten times
   * as many buckets. Returns the next cursor, which is 0 at the end.
   */
  public long scan(long from, int count, Visitor visitor) {
    long cursor = Checks.inRange("cursor", from, 0, width(0) - 1);
    long effort = 10L * Checks.inRange("count", count, 1, Integer.MAX_VALUE);
    while (effort > 0 && cursor < width(0)) {
      bucket.read(table, Long.reverse(cursor << (Long.SIZE - CURSOR_BITS)), false);
      long end = (cursor | (width(bucket.bits()) - 1)) + 1;
      keepLive(true, cursor, end);
      if (readOutside()) {
        effort -= Math.max(1, 10 * pass(visitor));
        cursor = end;
      }
    }
    return cursor & (width(0) - 1);
  }

  /** Leaves in the copy only live entries and, if it is to be checked, only those in a range. */
  private void keepLive(boolean checkRange, long from, long to) {
    for (int at = 0; at < entries.length; ) {
      long cursor = checkRange ? cursorOf(entries.hash(at, table.hasher)) : from;
      if (entries.deadline(at) > time && cursor >= from && cursor < to) {
        at = entries.after(at);
      } else {
        entries.remove(at);
      }
    }
  }

  /** All are read before any is passed, so that a bucket that changes is not passed twice. */
  private boolean readOutside() {
    outside.clear();
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      if (entries.isOutside(at)) {
        if (!table.readOutside(entry, at)) {
          return false;
        }
        outside.add(Arrays.copyOf(entry.outside, entry.outsideLength));
      }
    }
    return true;
  }

  private int pass(Visitor visitor) {
    int passed = 0;
    for (int at = 0, next = 0; at < entries.length; at = entries.after(at), passed++) {
      long deadline = entries.deadline(at);
      if (entries.isOutside(at)) {
        byte[] both = outside.get(next++);
        int keyLength = entries.outsideKeyLength(at);
        visitor.visit(new Item(both, 0, keyLength, keyLength, both.length - keyLength, deadline));
      } else {
        visitor.visit(
            new Item(
                entries.bytes,
                entries.keyStart(at),
                entries.keyLength(at),
                entries.valueStart(at),
                entries.valueLength(at),
                deadline));
      }
    }
    return passed;
  }

  /** Throws {@link SketchDamagedException} if an invariant is broken. Writers may be active. */
  public void verify(Visitor checker) {
    table.segments.verify();
    table.time().recorded();
    int bits = table.heads.newest().bits();
    for (long index = 0; index < 1L << bits; ) {
      bucket.read(table, index, false);
      String fault = faultOfBucket(index);
      if (fault == null) {
        index++;
      } else if (bucket.isCurrent(table)) {
        throw new SketchDamagedException(fault);
      }
    }
    forEach(checker);
  }

  /** Returns what is wrong with the bucket that has been read, if it has not changed since. */
  private @Nullable String faultOfBucket(long index) {
    if (Blocks.isBlock(bucket.block())
        ? !table.blocks.isTaken(bucket.block())
        : bucket.block() > Heads.EMPTY) {
      return "a bucket lies in space that counts as free";
    }
    long own = (1L << bucket.bits()) - 1;
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      long hash = entries.hash(at, table.hasher);
      if (((hash ^ index) & (bucket.isFrozen() ? own >> 1 : own)) != 0) {
        return "a key is not where its hash leads";
      }
      if (entries.isOutside(at) && ((hash ^ index) & own) == 0) {
        if (!table.readOutside(entry, at)
            || !table.blocks.isTaken(entries.outsideBlock(at))
            || table.hasher.hashStored(entry.outside, 0, entries.outsideKeyLength(at)) != hash) {
          return "a long key or value is broken";
        }
      }
    }
    return null;
  }

  private static long cursorOf(long hash) {
    return Long.reverse(hash) >>> (Long.SIZE - CURSOR_BITS);
  }

  /** Returns how many cursors a bucket of so many bits has. */
  private static long width(int bits) {
    return 1L << (CURSOR_BITS - bits);
  }
}
