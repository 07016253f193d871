package io.shmsketch.ordered;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.sortedset.Gap;
import io.shmsketch.internal.kernel.sortedset.RangeRemoval;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import java.util.Arrays;

/**
 * A reusable, allocation-free walk over a range of a {@link SkipListSet}. Not thread-safe.
 *
 * <p>It reads a few members at a time, each time from just past the last one, so it never blocks
 * writers or starts over. Members come in strict order, and every member that stays put is seen
 * once. One whose score changes meanwhile may be seen twice or not at all, and one that is removed
 * meanwhile may still be seen.
 */
public final class Cursor {
  private static final int MAX_PAGE = 32;
  private static final int FIRST_PAGE = 1;
  private static final long NO_RANK = -1;
  private static final Engine.Operation<Cursor> READ_PAGE =
      (tx, cursor, a, b) -> cursor.readPage(tx);

  private final SkipListSet set;
  private final ScoredMember[] page = new ScoredMember[MAX_PAGE];
  private final KeyView resumeFrom = new KeyView();
  private ScoredMember current = new ScoredMember();
  private SkipList list; // of the file that the set was in when the last page was read
  private RangeRemoval removal;
  private int pageLimit;
  private int pageSize;
  private int position;
  private boolean started;
  private long gap; // as the transaction that is reading a page sees it

  private boolean descending;
  private long from;
  private long to;
  private long startRank;
  private long remaining;

  Cursor(SkipListSet set) {
    this.set = set;
    this.list = set.list();
    this.removal = new RangeRemoval(list);
    Arrays.setAll(page, i -> new ScoredMember());
  }

  /**
   * Selects the scores from {@code from} up to but not including {@code to}, lowest first. A {@code
   * to} of positive infinity excludes nothing.
   */
  public Cursor byScore(double from, double to) {
    return select(false, Scores.encode(from), Scores.encodeEnd(to), NO_RANK, Long.MAX_VALUE);
  }

  /** Selects the same members as {@link #byScore}, highest first. */
  public Cursor byScoreDescending(double from, double to) {
    return select(true, Scores.encode(from), Scores.encodeEnd(to), NO_RANK, Long.MAX_VALUE);
  }

  /**
   * Selects the ranks from {@code from} up to but not including {@code to}; 0 is the lowest member.
   */
  public Cursor byRank(long from, long to) {
    return selectRanks(false, from, to);
  }

  /** As {@link #byRank}, counting from the highest member and going down. */
  public Cursor byRankDescending(long from, long to) {
    return selectRanks(true, from, to);
  }

  /** Moves to the next member, or returns false after the last. */
  public boolean next() {
    if (position == pageSize && remaining > 0) {
      position = 0;
      pageSize = 0;
      while ((pageSize = (int) readPage()) < 0) {
        pageLimit = Math.max(1, pageLimit / 2);
      }
      pageLimit = Math.min(MAX_PAGE, 4 * pageLimit);
      remaining = pageSize == 0 ? 0 : remaining - pageSize;
    }
    if (position == pageSize) {
      return false;
    }
    ScoredMember spare = current; // swapped, so that a page never overwrites where it resumes
    current = page[position];
    page[position++] = spare;
    started = true;
    return true;
  }

  /** Returns the member that {@link #next} moved to. It is overwritten later. */
  public ScoredMember current() {
    if (!started) {
      throw new IllegalStateException("next has not found a member");
    }
    return current;
  }

  private Cursor selectRanks(boolean descending, long from, long to) {
    Checks.inRange("from", from, 0, Long.MAX_VALUE);
    Checks.inRange("to", to, 0, Long.MAX_VALUE);
    return select(descending, Long.MIN_VALUE, Long.MAX_VALUE, from, to - from);
  }

  private Cursor select(boolean descending, long from, long to, long startRank, long count) {
    this.descending = descending;
    this.from = from;
    this.to = to;
    this.startRank = startRank;
    this.remaining = count;
    this.pageLimit = FIRST_PAGE;
    this.pageSize = 0;
    this.position = 0;
    this.started = false;
    return this;
  }

  /** Returns the members read, or -1 if writers got in the way. */
  private long readPage() {
    SkipList now = set.list();
    if (!now.equals(list)) { // The set has been resized. A page starts from a member, not a place.
      list = now;
      removal = new RangeRemoval(now);
    }
    return Math.max(-1, list.engine().tryRead(1, READ_PAGE, this, 0, 0));
  }

  private int readPage(Transaction tx) {
    gap = removal.gap(tx);
    int count = 0;
    for (int node = started ? resume(tx) : start(tx); node != 0; node = step(tx)) {
      long score = page[count].buffer.fill(list, tx, node).score();
      requireProgress(count == 0 ? current : page[count - 1], page[count], started || count > 0);
      if (score < from || score >= to || ++count == Math.min(pageLimit, remaining)) {
        break;
      }
    }
    return count;
  }

  private int start(Transaction tx) {
    if (startRank == NO_RANK) {
      list.finger().seek(tx, descending ? to : from, null);
    } else {
      int size = list.size(tx) - Gap.length(gap);
      int passed = (int) Math.min(startRank, size);
      list.finger().seekRank(tx, Gap.positionOf(gap, descending ? size - passed : passed));
    }
    return step(tx);
  }

  private int resume(Transaction tx) {
    KeyView last = resumeFrom.setStored(current.array(), current.length(), list.hasher());
    list.finger().seek(tx, current.buffer.score(), last);
    int node = step(tx);
    boolean isLast = node != 0 && list.compare(tx, node, current.buffer.score(), last) == 0;
    return isLast ? step(tx) : node;
  }

  private int step(Transaction tx) {
    if (gap != Gap.NONE && Gap.contains(gap, list.finger().rank(tx) - (descending ? 1 : 0))) {
      list.finger().seekRank(tx, descending ? Gap.start(gap) : Gap.end(gap));
    }
    return descending ? list.finger().previous(tx) : list.finger().next(tx);
  }

  /** Damaged links could otherwise lead round in a circle for ever. */
  private void requireProgress(ScoredMember before, ScoredMember after, boolean hasBefore) {
    int order = Long.compare(before.buffer.score(), after.buffer.score());
    if (order == 0) {
      order =
          Arrays.compareUnsigned(
              before.array(), 0, before.length(), after.array(), 0, after.length());
    }
    if (hasBefore && (descending ? order <= 0 : order >= 0)) {
      throw new SketchDamagedException("a member is out of order");
    }
  }
}
