package io.shmsketch.internal.table;

import static io.shmsketch.internal.table.Heads.HELD;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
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
 *   <li>Write to slots that are free, or to the twin that does not count.
 *   <li>CAS the head to the new plan, which also lets go. A loser just lets go.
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
  int bits;

  long at;

  /** Copies the bucket of a hash. */
  void read(Table table, long hash) {
    do {
      readHead(table, hash);
    } while (!copy(table));
  }

  /** Reads the head of a hash's bucket, and none of its entries. */
  void readHead(Table table, long hash) {
    Level level = table.heads.known;
    long offset = level.offsetOf(hash);
    if (level.hasHomes()) {
      table.homes.prefetch(offset, hash);
    }
    this.hash = hash;
    at = offset;
    bits = level.bits();
    head = level.memory().getVolatile(offset);
    if (head <= 0) {
      bits = findHead(table.heads, level).bits();
    }
  }

  /** Copies the entries that the head leads to. Returns false if the bucket has changed. */
  boolean copy(Table table) {
    dropped.clear();
    if (!confirm(table, Heads.isAtHome(head) ? copyHome(table) : copyBlock(table))) {
      return false;
    }
    boolean fitted = entries.length <= entries.room();
    entries.reserve(entries.length);
    return fitted;
  }

  /** Looks for a key at home, in place. Returns false if the bucket has changed. */
  boolean findAtHome(Table table, Lookup entry) {
    return confirm(table, table.homes.find(at, plan(), entry));
  }

  /** What made no sense is damage only if nobody has changed it meanwhile. */
  private boolean confirm(Table table, boolean madeSense) {
    boolean current = isCurrent(table);
    if (current && !madeSense) {
      throw Blocks.damaged();
    }
    return current;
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

  private boolean copyHome(Table table) {
    long home = bits == 0 ? at : table.heads.level(0).offsetOf(hash);
    return bits <= (isFrozen() ? 1 : 0) && table.homes.copy(home, plan(), entries);
  }

  private boolean copyBlock(Table table) {
    entries.length =
        content() == Heads.EMPTY ? 0 : table.blocks.read(content(), entries.bytes, entries.room());
    return entries.length >= 0;
  }

  /** Returns whether the bucket is as it was read, and so is all that was read from it since. */
  boolean isCurrent(Table table) {
    Memory memory = bits == 0 ? table.root : table.heads.level(bits).memory();
    VarHandle.acquireFence();
    return ((memory.getPlain(at) ^ Math.max(0, head)) & ~HELD) == 0;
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

  int plan() {
    return (int) head;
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

  /** Takes entries out of a bucket that is at home, which leaves it with a plan. */
  boolean keepAtHome(Table table, int plan) {
    long next = Heads.next(head, Integer.toUnsignedLong(plan));
    return !table.isRetired() && table.root.compareAndSet(at, head, next);
  }

  /** Puts an entry in free slots at home, beside those that a plan keeps. */
  boolean putAtHome(Table table, int kept, int slot, long first, KeyView key, byte[] value) {
    if (!hold(table)) {
      return false;
    }
    table.homes.write(at, slot, first, key, value);
    return letGo(table, table.homes.with(kept, slot, first));
  }

  /** Changes a value of one word at home. */
  boolean putTwin(Table table, int slot, long first, long word) {
    if (!hold(table)) {
      return false;
    }
    int next = plan() ^ Homes.twinBit(slot);
    table.homes.writeTwin(at, next, slot, first, word);
    return letGo(table, next);
  }

  private boolean hold(Table table) {
    if (isHeld() || table.isRetired() || !table.root.compareAndSet(at, head, head | HELD)) {
      return false;
    }
    table.blocks.beforeReuse();
    return true;
  }

  private boolean letGo(Table table, int plan) {
    long next = Heads.next(head, Integer.toUnsignedLong(plan));
    return table.root.compareAndSet(at, head | HELD, next) || giveUp(table);
  }

  private boolean giveUp(Table table) {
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
    boolean replaced =
        goesHome
            ? hold(table) && letGo(table, table.homes.write(at, entries, table.hasher))
            : replaceByBlock(table);
    if (replaced) {
      table.blocks.free(content());
      for (int i = 0; i < dropped.size(); i++) {
        table.blocks.free(dropped.getLong(i));
      }
    }
    return replaced;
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
