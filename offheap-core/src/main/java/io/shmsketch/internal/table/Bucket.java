package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Heads.HELD;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.table.Heads.Level;
import java.lang.invoke.VarHandle;
import org.agrona.collections.LongArrayList;

/**
 * One thread's copy of one bucket, and the protocol by which it is read and changed. An entry never
 * changes while a head leads to it, and every update takes effect by one CAS of that head.
 *
 * <p>To read, load the head, copy the entries, and load the head again. If its version has changed,
 * their space may have been reused, so start again. To update a bucket that is in a block:
 *
 * <ol>
 *   <li>Read, and change the copy.
 *   <li>Write the copy to a new block. A kill from here on leaks the new blocks or the old.
 *   <li>CAS the head. The winner frees the old block, and a loser its own.
 * </ol>
 *
 * To write to a bucket's {@linkplain Homes home} instead:
 *
 * <ol>
 *   <li>Hold the home, by a CAS of the head that was read. Only the holder writes its slots.
 *   <li>Write to slots that are free.
 *   <li>CAS the head to the new tags, which also lets go. A loser just lets go.
 * </ol>
 *
 * Holding is not a lock. A writer that finds the home held for long moves the bucket to a block,
 * and it comes home again once the holder has let go. If that was killed, it stays in blocks.
 *
 * <p>To split a bucket between its children:
 *
 * <ol>
 *   <li>Freeze its head by CAS. Its entries are now final.
 *   <li>Set each child by a CAS from zero, which never comes back, to a block with its entries.
 *   <li>Mark the head as split by CAS. The winner frees the block.
 * </ol>
 *
 * Any writer that meets a frozen head and an unset child does steps 2 and 3. A reader that meets
 * them reads the frozen entries, and checks the child in place of the head: while that is unset,
 * nobody has changed or freed anything of its keys.
 *
 * <p>Each method is given the table. Keeping it would cost a barrier of the collector's in every
 * call, and keep the table alive.
 */
final class Bucket {
  /** A running holder lets go within this many looks at its head. */
  private static final int PATIENCE = 200;

  final Entries entries = new Entries();

  private final Entries half = new Entries();

  /** The outside blocks of entries that have been taken out of the copy. */
  private final LongArrayList dropped = new LongArrayList();

  private long hash;
  private long head;

  /** For how many low bits of the hash the bucket has every key, and where that level's head is. */
  private int bits;

  private long at;

  /** If the bucket is at home, the slots whose entries are in the copy. */
  private int copied;

  /**
   * Copies the bucket of a hash.
   *
   * @param whole false if only the entries that may have this hash are needed
   */
  void read(Table table, long hash, boolean whole) {
    this.hash = hash;
    if (whole) {
      dropped.clear();
    }
    while (true) {
      Level level = table.heads.known();
      at = level.offsetOf(hash);
      if (level.spacing() > Long.BYTES) {
        table.homes.prefetch(at);
      }
      head = level.memory().getVolatile(at);
      if (head <= 0) {
        level = findHead(table.heads, level);
      }
      bits = level.bits();
      boolean sound = Heads.isAtHome(head) ? copyHome(table, whole) : copyBlock(table);
      if (isCurrent(level)) {
        if (!sound) {
          throw Blocks.damaged();
        }
        if (entries.length <= entries.room()) {
          return;
        }
        entries.reserve(entries.length);
      }
    }
  }

  /** Goes up from an unset head and down from a frozen one, and returns the level to check. */
  private Level findHead(Heads heads, Level from) {
    Level level = from;
    while (head == 0 && level.bits() > 0) {
      level = heads.level(level.bits() - 1);
      head = level.get(hash);
    }
    while (isFrozen()) {
      level = heads.level(level.bits() + 1);
      long child = level.get(hash);
      if (child == 0) {
        if (content() == Heads.SPLIT) {
          throw new SketchDamagedException("a bucket has lost its keys in a split");
        }
        break;
      }
      head = child;
    }
    at = level.offsetOf(hash);
    return level;
  }

  private boolean copyHome(Table table, boolean whole) {
    entries.length = 0;
    copied = whole ? Homes.slotsWithEntries(tags()) : Homes.slotsWithTag(tags(), Homes.tagOf(hash));
    long home = bits == 0 ? at : table.heads.level(0).offsetOf(hash);
    for (int left = copied; left != 0; left &= left - 1) {
      if (!table.homes.exist() || !table.homes.read(home, Homes.firstOf(left), entries)) {
        return false;
      }
    }
    return bits <= (isFrozen() ? 1 : 0);
  }

  private boolean copyBlock(Table table) {
    entries.length =
        content() == Heads.EMPTY ? 0 : table.blocks.read(content(), entries.bytes, entries.room());
    return entries.length >= 0;
  }

  /** Makes the copy whole, so that it can be changed. Returns false if the bucket has changed. */
  boolean readRest(Table table) {
    dropped.clear();
    if (!Heads.isAtHome(head)) {
      return true;
    }
    boolean sound = copyHome(table, true);
    boolean current = isCurrent(table);
    if (current && !sound) {
      throw Blocks.damaged();
    }
    return current;
  }

  /** Returns whether the bucket is as it was read, and so is all that was read from it since. */
  boolean isCurrent(Table table) {
    return isCurrent(table.heads.level(bits));
  }

  private boolean isCurrent(Level level) {
    VarHandle.acquireFence();
    return ((level.memory().getPlain(at) ^ Math.max(0, head)) & ~HELD) == 0;
  }

  int bits() {
    return bits;
  }

  /** Returns whether the copy is a parent's, and so also has keys of another child. */
  boolean isFrozen() {
    return head < 0;
  }

  /** Returns whether the bucket is at home, and can be changed there. */
  boolean isAtHome() {
    return Heads.isAtHome(head) && bits == 0;
  }

  boolean isHeld() {
    return (head & HELD) != 0;
  }

  long content() {
    return Heads.contentOf(head);
  }

  int tags() {
    return (int) head;
  }

  /** Returns the slot of an entry that was copied from home. */
  int slotOf(int entry) {
    int left = copied;
    for (int before = 0; before != entry; before = entries.after(before)) {
      left &= left - 1;
    }
    return Homes.firstOf(left);
  }

  /** Returns whether another writer holds the home, and does not let go as a running one would. */
  boolean isStuck(Table table) {
    for (int looks = 0; isHeld() && table.root.getOpaque(at) == head; looks++) {
      if (looks == PATIENCE) {
        return true;
      }
      Thread.onSpinWait();
    }
    return false;
  }

  // Each of the updates below returns false if the bucket has changed, or the table is retired.
  // They look for the latter after the head was read, so that raising its version stops them.

  /** Takes entries out of a bucket that is at home, which leaves it with some tags. */
  boolean keepAtHome(Table table, int tags) {
    long next = Heads.next(head, Integer.toUnsignedLong(tags));
    return !table.isRetired() && table.root.compareAndSet(at, head, next);
  }

  /** Returns the tags that a bucket at home has without the entries that had expired by a time. */
  int liveTags(Table table, long time) {
    return table.homes.withoutExpired(at, tags(), time);
  }

  /** Puts an entry of the copy in free slots at home, beside the entries that some tags keep. */
  boolean putAtHome(Table table, int entry, int bytes, int slot, int kept) {
    if (!hold(table)) {
      return false;
    }
    table.homes.write(at, slot, entries, entry, bytes);
    return letGo(table, table.homes.with(kept, slot, bytes, hash));
  }

  private boolean hold(Table table) {
    if (isHeld() || table.isRetired() || !table.root.compareAndSet(at, head, head | HELD)) {
      return false;
    }
    table.blocks.beforeReuse();
    return true;
  }

  private boolean letGo(Table table, int tags) {
    long next = Heads.next(head, Integer.toUnsignedLong(tags));
    if (table.root.compareAndSet(at, head | HELD, next)) {
      return true;
    }
    long now;
    do { // A frozen head must stay as it is, and its home is not used again.
      now = table.root.getVolatile(at);
    } while (now >= 0 && !table.root.compareAndSet(at, now, now & ~HELD));
    return false;
  }

  /** Takes out of the copy every entry that had expired by a time. */
  void dropExpired(long time) {
    for (int entry = 0; entry < entries.length; ) {
      if (entries.deadline(entry) <= time) {
        drop(entry);
      } else {
        entry = entries.after(entry);
      }
    }
  }

  /** Takes an entry out of the copy. */
  void drop(int entry) {
    if (entries.isOutside(entry)) {
      dropped.addLong(entries.outsideBlock(entry));
    }
    entries.remove(entry);
  }

  /** Puts a whole copy in the place of a bucket that is not frozen. */
  boolean replace(Table table) {
    boolean homeIsFree = bits == 0 && table.homes.exist() && !isAtHome() && !isHeld();
    boolean goesHome = homeIsFree && table.homes.fit(entries);
    boolean replaced = goesHome ? comeHome(table) : replaceByBlock(table);
    if (replaced) {
      table.blocks.free(content());
      for (int i = 0; i < dropped.size(); i++) {
        table.blocks.free(dropped.getLong(i));
      }
    }
    return replaced;
  }

  private boolean comeHome(Table table) {
    if (!hold(table)) {
      return false;
    }
    int tags = 0;
    for (int entry = 0; entry < entries.length; entry = entries.after(entry)) {
      int bytes = entries.after(entry) - entry;
      int slot = table.homes.freeSlot(tags, bytes, false);
      table.homes.write(at, slot, entries, entry, bytes);
      tags = table.homes.with(tags, slot, bytes, entries.hash(entry, table.hasher));
    }
    return letGo(table, tags);
  }

  private boolean replaceByBlock(Table table) {
    return !table.isRetired() && set(table, table.heads.level(bits), hash, head, entries);
  }

  /** Begins or finishes a split of the bucket, unless that has changed. The copy must be whole. */
  void split(Table table) {
    Level parent = table.heads.level(isFrozen() ? bits - 1 : bits);
    long frozen = head | Heads.FROZEN;
    if (!isFrozen() && !parent.compareAndSet(hash, head, frozen)) {
      return;
    }
    long bit = 1L << parent.bits();
    setChild(table, parent, hash & ~bit);
    setChild(table, parent, hash | bit);
    if (parent.compareAndSet(hash, frozen, Heads.FROZEN | Heads.SPLIT)) {
      table.blocks.free(content());
    }
  }

  private void setChild(Table table, Level parent, long child) {
    half.length = 0;
    for (int entry = 0; entry < entries.length; entry = entries.after(entry)) {
      if (((entries.hash(entry, table.hasher) ^ child) & 1L << parent.bits()) == 0) {
        half.add(entries, entry);
      }
    }
    set(table, table.heads.level(parent.bits() + 1), child, 0, half);
  }

  /** Gives a head a new block with some entries, if it is as expected. */
  private static boolean set(Table table, Level level, long hash, long expected, Entries content) {
    long block =
        content.length == 0 ? Heads.EMPTY : table.room.write(content.bytes, content.length);
    boolean won = level.compareAndSet(hash, expected, Heads.next(expected, block));
    if (!won) {
      table.blocks.free(block);
    }
    return won;
  }
}
