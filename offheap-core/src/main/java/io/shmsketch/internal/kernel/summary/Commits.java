package io.shmsketch.internal.kernel.summary;

import static io.shmsketch.internal.kernel.summary.SummaryShape.COMMIT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.DOUBT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FLOOR;
import static io.shmsketch.internal.kernel.summary.SummaryShape.HASH;
import static io.shmsketch.internal.kernel.summary.SummaryShape.LENGTH;
import static io.shmsketch.internal.kernel.summary.SummaryShape.LOGGED_COUNT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.LOGGED_DOUBT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.LOGGED_TOTAL;
import static io.shmsketch.internal.kernel.summary.SummaryShape.NEXT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.SHIFT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.TOTAL;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * Changes the total and one place of a summary together, although the writer may be killed or
 * stopped at any step. One commit word puts the updates in order. It holds a sequence number, a
 * place and a state, which together tell any other writer how to finish or cancel the update.
 *
 * <ol>
 *   <li>{@link #settle} the commit word, and read whatever the update depends on. The first CAS
 *       from that word confirms those reads.
 *   <li>For a new key or a weight other than 1, CAS the word to reserved. Take the evicted key out
 *       of its bucket, and write the new key into its record, or the new values into the log. No
 *       reader looks at either. If the reservation lasts too long, another writer takes the evicted
 *       key out and cancels the reservation, and the owner starts again. So a kill here at most
 *       evicts a key that the floor covers.
 *   <li>CAS the word to pending. This is the moment of the update.
 *   <li>Write the total, then the count, then a new key's bucket, and CAS the word to idle. After a
 *       kill the next writer does this. For a weight of 1, the word has the lowest bits of the new
 *       total and count, which tell whether each has been written.
 * </ol>
 *
 * <p>A stopped writer wakes and makes one late CAS. That fails on a count or the total, because
 * those only rise. Every other word has 32 bits of content under a tag, which is the sequence
 * number, so its value comes back only after 2^32 updates, and then only by chance. Readers never
 * help or wait: an update that has not finished step 4 has not returned. The model is summary.pml.
 *
 * <p>A single writer adds 1 to a key that is held without the commit word. If it is killed between
 * the two stores, that add, which has not returned, counts only in the total.
 */
final class Commits {
  // The state is the low 4 bits of the commit word. Every value above RESERVED is pending.
  private static final int IDLE = 0;
  private static final int RESERVED = 1;
  private static final int LOGGED = 2;
  private static final int LOGGED_WITH_DOUBT = 4;
  private static final int ONE = 8; // plus 4 if the new total is odd, and 2 if the new count is
  private static final int NEW_KEY = 1; // added to LOGGED or ONE
  private static final int STATE_BITS = 4;
  private static final int STATE_MASK = (1 << STATE_BITS) - 1;
  private static final long TAG_MASK = -1L << Integer.SIZE;

  private static final int PATIENCE_SPINS = 1 << 10;
  private static final int MAX_DOUBLINGS = 10;

  private final Memory memory;
  private final Places places;
  private final long base;
  private final boolean alone;

  Commits(Memory memory, long base, Places places) {
    this.memory = memory;
    this.places = places;
    this.base = base;
    this.alone = memory.seat() != null;
  }

  /**
   * Returns an idle commit word. The more often the caller has failed, the longer it waits for the
   * owner of an update, so that writers cannot go on cancelling each other.
   */
  long settle(int failures) {
    long commit = load(base + COMMIT);
    return stateOf(commit) == IDLE ? commit : awaitOrHelp(failures);
  }

  private long awaitOrHelp(int failures) {
    int patience = PATIENCE_SPINS << Math.min(failures, MAX_DOUBLINGS);
    while (true) {
      long commit = memory.getVolatile(base + COMMIT);
      if (stateOf(commit) == IDLE) {
        return commit;
      }
      for (int spin = 0; spin < patience && isCurrent(commit); spin++) {
        Thread.onSpinWait();
      }
      if (isCurrent(commit)) {
        help(commit);
      }
    }
  }

  /** Makes an empty commit, so that every update under way has either committed or must restart. */
  void commitNothing() {
    long idle;
    do {
      idle = settle(0);
    } while (!advance(idle, following(idle, 0, IDLE)));
  }

  /**
   * Adds 1 to the total and to a key that is held. Like the others, it returns false to restart.
   */
  boolean increment(long idle, int place, long total, long count) {
    if (alone) {
      memory.putAlone(base + TOTAL, total + 1);
      return memory.compareAndSet(places.countOffset(place), count, count + 1);
    }
    long pending = following(idle, place, one(total + 1, count + 1));
    if (!advance(idle, pending)) {
      return false;
    }
    raise(total, total + 1, place, count, count + 1);
    finish(pending);
    return true;
  }

  /** Sets the total and a count, neither of them lower than before. */
  boolean set(long idle, int place, long total, long count) {
    long reservation = following(idle, 0, RESERVED);
    return advance(idle, reservation) && commitLogged(reservation, place, LOGGED, total, count);
  }

  /** As {@link #set(long, int, long, long)}, and sets the key's doubt too. */
  boolean set(long idle, int place, long total, long count, long doubt) {
    long reservation = following(idle, 0, RESERVED);
    return advance(idle, reservation)
        && writePair(reservation, base + LOGGED_DOUBT, doubt)
        && commitLogged(reservation, place, LOGGED_WITH_DOUBT, total, count);
  }

  /** Gives a place whose count is at or under the floor to a key, and sets the total. */
  boolean replace(long idle, int place, KeyView key, long total, long count, long doubt) {
    long oldCount = places.count(place);
    boolean byOne = total - memory.getPlain(base + TOTAL) == 1 && count - places.count(FLOOR) == 1;
    long reservation = following(idle, place, RESERVED);
    long bucket = places.bucket(Places.hashOf(key));
    if (!advance(idle, reservation)
        || !writeRecord(reservation, evict(reservation), key, bucket, doubt)) {
      return false;
    }
    return byOne
        ? commitOne(reservation, bucket, total, oldCount, count)
        : commitLogged(reservation, place, LOGGED + NEW_KEY, total, count);
  }

  private boolean commitOne(long reservation, long bucket, long total, long oldCount, long count) {
    int place = placeOf(reservation);
    long pending = word(reservation, place, one(total, count) + NEW_KEY);
    if (!advance(reservation, pending)) {
      return false;
    }
    raise(total - 1, total, place, oldCount, count);
    write(pending, bucket, place);
    finish(pending);
    return true;
  }

  /** Returns whether an update may have written only a part of a place's words. */
  boolean isHalfWritten(int place) {
    long commit = memory.getVolatile(base + COMMIT);
    int state = stateOf(commit);
    return placeOf(commit) == place && (state == LOGGED_WITH_DOUBT || hasNewKey(state));
  }

  /** Throws if a walk went astray although no update has begun since {@code commit}. */
  boolean confirms(long commit, long walked) {
    return places.confirms(base + COMMIT, commit, walked);
  }

  /** Checks that the next writer could finish the update that is under way. */
  void verify() {
    checkedPlaceOf(memory.getVolatile(base + COMMIT));
  }

  /**
   * Takes a reserved place out of its bucket, and returns whether this call did so. The bucket's
   * own word always changes afterwards, which tells a reader that the record may have been reused.
   */
  private boolean evict(long reservation) {
    int place = placeOf(reservation);
    long bucket = places.bucketOf(place);
    long head = load(bucket);
    if ((int) head == place) {
      int next = places.content(places.record(place) + NEXT);
      if (owns(reservation) && memory.compareAndSet(bucket, head, tagged(reservation, next))) {
        return true;
      }
    }
    return evictAnywhere(reservation, place, bucket);
  }

  private boolean evictAnywhere(long reservation, int place, long bucket) {
    boolean evicted = false;
    for (long link; !evicted && (link = places.linkTo(place, bucket)) != 0; ) {
      if (link == Places.ASTRAY && !confirms(reservation, link)) {
        return false;
      }
      long seen = memory.getVolatile(link);
      int next = (int) memory.getVolatile(places.record(place) + NEXT);
      if (!owns(reservation)) {
        return false;
      }
      evicted = (int) seen == place && memory.compareAndSet(link, seen, tagged(reservation, next));
    }
    long head = memory.getVolatile(bucket);
    if (owns(reservation)) {
      memory.compareAndSet(
          bucket, head, tagged(reservation, (int) head)); // Any other change will do.
    }
    return evicted;
  }

  /**
   * A place that was in no bucket may have been left by a cancelled reservation, whose owner can
   * still make a late CAS on it. Every word of such a place gets a new tag, even if its content is
   * right.
   */
  private boolean writeRecord(
      long reservation, boolean wasHeld, KeyView key, long bucket, long doubt) {
    long record = places.record(placeOf(reservation));
    if (alone) {
      writeRecordAlone(reservation, record, key, bucket, doubt);
      return true;
    }
    boolean owned =
        write(reservation, record + HASH, Places.hashOf(key))
            && write(reservation, record + NEXT, places.content(bucket))
            && ((wasHeld && places.content(record + LENGTH) == key.length())
                || write(reservation, record + LENGTH, key.length()))
            && write(reservation, record + DOUBT, (int) doubt)
            && ((wasHeld && places.content(record + DOUBT + Long.BYTES) == high(doubt))
                || write(reservation, record + DOUBT + Long.BYTES, high(doubt)));
    for (int at = 0; owned && at < key.length(); at += Integer.BYTES) {
      owned = write(reservation, Places.keyWord(record, at), (int) key.wordAt(at));
    }
    return owned;
  }

  /** The fence keeps a reader from seeing the new key before it can see the eviction. */
  private void writeRecordAlone(
      long reservation, long record, KeyView key, long bucket, long doubt) {
    VarHandle.storeStoreFence();
    memory.putAlone(record + NEXT, tagged(reservation, places.content(bucket)));
    memory.putAlone(record + HASH, tagged(reservation, Places.hashOf(key)));
    memory.putAlone(record + LENGTH, tagged(reservation, key.length()));
    memory.putAlone(record + DOUBT, tagged(reservation, (int) doubt));
    memory.putAlone(record + DOUBT + Long.BYTES, tagged(reservation, high(doubt)));
    for (int at = 0; at < key.length(); at += Integer.BYTES) {
      memory.putAlone(Places.keyWord(record, at), tagged(reservation, (int) key.wordAt(at)));
    }
  }

  private boolean commitLogged(long reservation, int place, int state, long total, long count) {
    long pending = word(reservation, place, state);
    if (writePair(reservation, base + LOGGED_TOTAL, total)
        && writePair(reservation, base + LOGGED_COUNT, count)
        && advance(reservation, pending)) {
      help(pending);
      return true;
    }
    return false;
  }

  /** Cancels a reservation, or does step 4 of a pending update from the shared words alone. */
  private void help(long commit) {
    int place = checkedPlaceOf(commit);
    int state = stateOf(commit);
    if (state == RESERVED) {
      if (place != 0) {
        evict(commit);
      }
      finish(commit);
      return;
    }
    long oldTotal = memory.getPlain(base + TOTAL);
    long oldCount = places.count(place);
    long total = state < ONE ? places.pair(base + LOGGED_TOTAL) : upTo(oldTotal, state >> 2);
    long count =
        state < ONE
            ? places.pair(base + LOGGED_COUNT)
            : hasNewKey(state) ? places.count(FLOOR) + 1 : upTo(oldCount, state >> 1);
    long doubt = places.pair(base + LOGGED_DOUBT);
    if (confirms(commit, 0)) {
      raise(oldTotal, total, place, oldCount, count);
      if (hasNewKey(state)) {
        write(commit, places.bucketOf(place), place);
      } else if (state == LOGGED_WITH_DOUBT) {
        writePair(commit, places.record(place) + DOUBT, doubt);
      }
      finish(commit);
    }
  }

  /** If either CAS fails, somebody else has written the same value. */
  private void raise(long oldTotal, long total, int place, long oldCount, long count) {
    memory.compareAndSet(base + TOTAL, oldTotal, total);
    memory.compareAndSet(places.countOffset(place), oldCount, count);
  }

  private void finish(long commit) {
    advance(commit, commit & ~STATE_MASK);
  }

  /** Writes a tagged word, unless the commit word has moved on. */
  private boolean write(long commit, long offset, int content) {
    long seen;
    do {
      seen = load(offset);
      if (!owns(commit)) {
        return false;
      }
    } while (!memory.compareAndSet(offset, seen, tagged(commit, content)));
    return true;
  }

  private boolean writePair(long commit, long offset, long value) {
    return write(commit, offset, (int) value) && write(commit, offset + Long.BYTES, high(value));
  }

  private long load(long offset) {
    return alone ? memory.getPlain(offset) : memory.getVolatile(offset);
  }

  /** Nobody can move the commit word on under a single writer. */
  private boolean owns(long commit) {
    return alone || isCurrent(commit);
  }

  private boolean isCurrent(long commit) {
    return memory.getVolatile(base + COMMIT) == commit;
  }

  private boolean advance(long from, long to) {
    return memory.compareAndSet(base + COMMIT, from, to);
  }

  private int checkedPlaceOf(long commit) {
    int place = placeOf(commit);
    int state = stateOf(commit);
    boolean needsNoKey = state == LOGGED ? place <= SHIFT : state == RESERVED && place == 0;
    if (state != IDLE && !needsNoKey && !places.isPlace(place)) {
      throw new SketchDamagedException("an update names an impossible place");
    }
    return place;
  }

  private static boolean hasNewKey(int state) {
    return state > RESERVED && (state & NEW_KEY) != 0;
  }

  private static int one(long total, long count) {
    return ONE | (int) (total & 1) << 2 | (int) (count & 1) << 1;
  }

  /** Returns a value or the next, whichever has the same lowest bit as {@code bits}. */
  private static long upTo(long value, int bits) {
    return value + ((value ^ bits) & 1);
  }

  private static long following(long commit, int place, int state) {
    return word(commit + (1L << Integer.SIZE), place, state);
  }

  private static long word(long commit, int place, int state) {
    return tagged(commit, place << STATE_BITS | state);
  }

  private static long tagged(long commit, int content) {
    return (commit & TAG_MASK) | Integer.toUnsignedLong(content);
  }

  private static int placeOf(long commit) {
    return (int) commit >>> STATE_BITS;
  }

  private static int stateOf(long commit) {
    return (int) commit & STATE_MASK;
  }

  private static int high(long value) {
    return (int) (value >>> Integer.SIZE);
  }
}
