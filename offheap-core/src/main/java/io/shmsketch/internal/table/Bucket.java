package io.shmsketch.internal.table;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.table.Heads.Level;
import java.lang.invoke.VarHandle;
import org.agrona.collections.LongArrayList;

/**
 * One thread's copy of one bucket, and the protocol by which it is read and replaced. A block never
 * changes while a head names it.
 *
 * <p>To read, load the head, copy its block, and load the head again. If that has changed, the
 * block may have been reused, so start again. To update:
 *
 * <ol>
 *   <li>Read, and change the copy.
 *   <li>Write the copy to a new block. A kill from here on leaks one block, and no more.
 *   <li>CAS the head. The winner frees the old block, and a loser its own.
 * </ol>
 *
 * To split a bucket between its children:
 *
 * <ol>
 *   <li>Freeze its head by CAS. Its entries are now final.
 *   <li>Set each child by a CAS from zero, which never comes back, to a block with its entries.
 *   <li>Mark the head as split by CAS. The winner frees the block.
 * </ol>
 *
 * Any writer that meets a frozen head and an unset child does steps 2 and 3. A reader that meets
 * them reads the frozen block, and checks the child in place of the head: while that is unset,
 * nobody has changed or freed anything of its keys.
 *
 * <p>Each method is given the table. Keeping it would cost a barrier of the collector's in every
 * call, and keep the table alive.
 */
final class Bucket {
  final Entries entries = new Entries();

  private final Entries half = new Entries();

  /** The outside blocks of entries that have been taken out of the copy. */
  private final LongArrayList dropped = new LongArrayList();

  private long hash;
  private long head;

  /** For how many low bits of the hash the copy has every key. */
  private int bits;

  /** Copies the bucket of a hash. */
  void read(Table table, long hash, boolean toReplace) {
    this.hash = hash;
    dropped.clear();
    while (true) {
      Level level = table.heads.known();
      head = level.get(hash);
      if (head <= 0) {
        level = findHead(table.heads, level);
      }
      bits = level.bits();
      if (!Blocks.isBlock(block())) {
        entries.length = 0;
        return;
      }
      table.blocks.prefetch(block(), toReplace);
      int length = table.blocks.read(block(), entries.bytes, entries.room());
      if (isCurrent(level)) {
        if (length < 0) {
          throw Blocks.damaged();
        }
        if (length <= entries.room()) {
          entries.length = length;
          return;
        }
        entries.reserve(length);
      }
    }
  }

  /** Goes up from an unset head and down from a frozen one, and returns the level to check. */
  private Level findHead(Heads heads, Level from) {
    Level level = from;
    while (head == 0 && level.bits() > heads.firstBits) {
      level = heads.level(level.bits() - 1);
      head = level.get(hash);
    }
    while (isFrozen()) {
      level = heads.level(level.bits() + 1);
      long child = level.get(hash);
      if (child == 0) {
        if (block() == Heads.SPLIT) {
          throw new SketchDamagedException("a bucket has lost its keys in a split");
        }
        break;
      }
      head = child;
    }
    return level;
  }

  /** Returns whether the bucket is as it was read, and so is all that was read from it since. */
  boolean isCurrent(Table table) {
    return isCurrent(table.heads.level(bits));
  }

  private boolean isCurrent(Level level) {
    VarHandle.acquireFence();
    return level.memory().getPlain(level.offsetOf(hash)) == Math.max(0, head);
  }

  int bits() {
    return bits;
  }

  /** Returns whether the copy is a parent's, and so also has keys of another child. */
  boolean isFrozen() {
    return head < 0;
  }

  long block() {
    return Heads.blockOf(head);
  }

  /** Takes an entry out of the copy. */
  void drop(int entry) {
    if (entries.isOutside(entry)) {
      dropped.addLong(entries.outsideBlock(entry));
    }
    entries.remove(entry);
  }

  /** Takes out every entry that has expired by a time. */
  void dropExpired(long time) {
    for (int entry = 0; entry < entries.length; ) {
      if (entries.deadline(entry) <= time) {
        drop(entry);
      } else {
        entry = entries.after(entry);
      }
    }
  }

  /**
   * Puts the copy in the place of a bucket that is not frozen. Returns false if that has changed,
   * or the table takes no more updates.
   */
  boolean replace(Table table) {
    if (table.isRetired()) { // After the head was read, so that raising its version stops this.
      return false;
    }
    long block = table.room.write(entries.bytes, entries.length);
    if (!table.heads.level(bits).compareAndSet(hash, head, Heads.next(head, block))) {
      table.blocks.free(block);
      return false;
    }
    table.blocks.free(block());
    for (int i = 0; i < dropped.size(); i++) {
      table.blocks.free(dropped.getLong(i));
    }
    return true;
  }

  /**
   * Begins or finishes a split of the bucket, unless that has changed. The copy must be as read.
   */
  void split(Table table) {
    Level parent = table.heads.level(isFrozen() ? bits - 1 : bits);
    long frozen = head | Heads.FROZEN;
    if (!isFrozen() && !parent.compareAndSet(hash, head, frozen)) {
      return;
    }
    Level children = table.heads.level(parent.bits() + 1);
    setChild(table, children, hash & ~parent.count());
    setChild(table, children, hash | parent.count());
    if (parent.compareAndSet(hash, frozen, Heads.FROZEN | Heads.SPLIT)) {
      table.blocks.free(block());
    }
  }

  private void setChild(Table table, Level children, long child) {
    half.length = 0;
    for (int entry = 0; entry < entries.length; entry = entries.after(entry)) {
      if (((entries.hash(entry, table.hasher) ^ child) & (children.count() - 1)) == 0) {
        half.add(entries, entry);
      }
    }
    long block = table.room.write(half.bytes, half.length);
    if (!children.compareAndSet(child, 0, Heads.next(0, block))) {
      table.blocks.free(block);
    }
  }
}
