package io.shmsketch.internal.table;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyView;
import java.math.BigInteger;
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

  /** A cursor has a position, below a few bits that tell when the table has been resized. */
  private static final int POSITION_BITS = 40;

  private static final int CURSOR_BITS = 52;

  private final Table table;
  private final long time;
  private final Heads.Level first;

  /** The most low bits that a level of this table can have. */
  private final int depth;

  private final Lookup entry = Lookup.of(new KeyView());
  private final Bucket bucket = entry.bucket;
  private final Entries entries = bucket.entries;
  private final List<byte[]> outside = new ArrayList<>();

  /** Prepares to visit the entries that have not expired by a time. */
  public Walk(Table table, long time) {
    this.table = table;
    this.time = time;
    this.first = table.heads.level(0);
    this.depth =
        Math.min(
            Heads.MAX_BITS, POSITION_BITS - Long.SIZE + Long.numberOfLeadingZeros(first.count()));
  }

  /** Counts the entries, but stops soon after the count has reached a limit. */
  public long count(long limit) {
    return visitAll(limit, false, null);
  }

  /**
   * Visits and counts every entry. The order of the buckets spreads the keys evenly over any other
   * table, even a smaller one with the same seed.
   */
  public long forEach(Visitor visitor) {
    return visitAll(Long.MAX_VALUE, true, visitor);
  }

  /** As {@link #forEach}, in the order of the file, which is faster. */
  public long forEachInOrder(Visitor visitor) {
    return visitAll(Long.MAX_VALUE, false, visitor);
  }

  private long visitAll(long limit, boolean spread, @Nullable Visitor visitor) {
    long count = 0;
    Heads.Level level = table.heads.newest();
    long stride = spread ? strideThrough(level.count()) : 1;
    HashGroup group = new HashGroup();
    long[] hashes = group.hashes();
    for (long left = level.count(), index = 0; left > 0 && count < limit; left -= group.size()) {
      int size = (int) Math.min(Math.min(left, limit), hashes.length);
      for (int i = 0; i < size; i++, index = (index + stride) % level.count()) {
        hashes[i] = level.hashOf(index);
      }
      table.prefetch(group.fill(hashes, 0, size));
      for (int i = 0; i < size; i++) {
        count += visit(hashes[i], level.bits(), visitor);
      }
    }
    return count;
  }

  /** Returns a step that reaches every one of so many indices, and spreads evenly on the way. */
  private static long strideThrough(long count) {
    long stride = (long) (count * 0.618) + 1;
    while (!BigInteger.valueOf(stride).gcd(BigInteger.valueOf(count)).equals(BigInteger.ONE)) {
      stride++;
    }
    return stride;
  }

  /** Visits and counts the entries that share a hash's head, in a level of so many bits. */
  private long visit(long hash, int bits, @Nullable Visitor visitor) {
    do {
      bucket.read(table, hash);
      if (bucket.bits > bits) {
        return visit(hash, bits + 1, visitor) + visit(hash | 1L << bits, bits + 1, visitor);
      }
      boolean shared = bucket.bits < bits || bucket.isFrozen();
      keepLive(shared, positionOf(hash), positionOf(hash) + width(bits));
    } while (visitor != null && !bucket.isAtHome() && !readOutside());
    return visitor == null ? entries.count() : pass(visitor);
  }

  /**
   * Visits whole buckets from a cursor until it has passed so many entries, or has seen ten times
   * as many buckets. Returns the next cursor, which is 0 at the end. After a resize it starts
   * again.
   */
  public long scan(long from, int count, Visitor visitor) {
    Checks.inRange("cursor", from, 0, (1L << CURSOR_BITS) - 1);
    long effort = 10L * Checks.inRange("count", count, 1, Integer.MAX_VALUE);
    long mark = Hashes.derive(first.count(), 0) >>> (Long.SIZE - CURSOR_BITS + POSITION_BITS);
    long position = from >>> POSITION_BITS == mark ? from & ((1L << POSITION_BITS) - 1) : 0;
    while (effort > 0 && position >>> depth < first.count()) {
      long lowBits = Long.reverse(position << (Long.SIZE - depth));
      bucket.read(table, first.hashOf(position >>> depth) | lowBits);
      long end = (position | (width(bucket.bits) - 1)) + 1;
      keepLive(true, position, end);
      if (readOutside()) {
        effort -= Math.max(1, 10 * pass(visitor));
        position = end;
      }
    }
    return position >>> depth < first.count() ? mark << POSITION_BITS | position : 0;
  }

  /** Visits the entries that may have a hash. */
  public void forEachLike(long hash, Visitor visitor) {
    do {
      bucket.read(table, hash);
      keepLive(true, positionOf(hash), positionOf(hash) + 1);
    } while (!readOutside());
    pass(visitor);
  }

  /** Leaves in the copy only live entries and, if it is to be checked, only those in a range. */
  private void keepLive(boolean checkRange, long from, long to) {
    boolean mayDrop = checkRange || time > 0; // No deadline is 0.
    for (int at = 0; mayDrop && at < entries.length; ) {
      long position = checkRange ? positionOf(entries.hash(at, table.hasher)) : from;
      if (entries.deadline(at) > time && position >= from && position < to) {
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
    table.time.recorded();
    Heads.Level level = table.heads.newest();
    for (long index = 0; index < level.count(); ) {
      bucket.read(table, level.hashOf(index));
      String fault = faultOfBucket(level.hashOf(index));
      if (fault == null) {
        index++;
      } else if (bucket.isCurrent(table)) {
        throw new SketchDamagedException(fault);
      }
    }
    forEach(checker);
  }

  /** Returns what is wrong with the bucket that has been read, if it has not changed since. */
  private @Nullable String faultOfBucket(long bucketsHash) {
    if (Blocks.isBlock(bucket.content()) && !table.blocks.isTaken(bucket.content())) {
      return "a bucket lies in space that counts as free";
    }
    long own = width(bucket.bits);
    for (int at = 0; at < entries.length; at = entries.after(at)) {
      long hash = entries.hash(at, table.hasher);
      long distance = positionOf(hash) ^ positionOf(bucketsHash);
      if (distance >= (bucket.isFrozen() ? 2 * own : own)) {
        return "a key is not where its hash leads";
      }
      if (entries.isOutside(at) && distance < own) {
        if (!table.readOutside(entry, at)
            || !table.blocks.isTaken(entries.outsideBlock(at))
            || table.hasher.hashStored(entry.outside, 0, entries.outsideKeyLength(at)) != hash) {
          return "a long key or value is broken";
        }
      }
    }
    return bucket.isAtHome() && !table.homes.agree(bucket.at, bucket.plan(), entries, table.hasher)
        ? "a home has the wrong tags"
        : null;
  }

  /** Puts hashes in an order in which every bucket of every level is one range. */
  private long positionOf(long hash) {
    return Heads.firstIndexOf(hash, first.count()) << depth
        | Long.reverse(hash) >>> (Long.SIZE - depth);
  }

  /** Returns how many positions a bucket has in a level of so many bits. */
  private long width(int bits) {
    return 1L << (depth - bits);
  }
}
