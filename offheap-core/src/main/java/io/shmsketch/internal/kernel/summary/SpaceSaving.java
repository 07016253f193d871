package io.shmsketch.internal.kernel.summary;

import static io.shmsketch.internal.kernel.summary.SummaryShape.DOUBT;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FIRST_PLACE;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FLOOR;
import static io.shmsketch.internal.kernel.summary.SummaryShape.HAND;
import static io.shmsketch.internal.kernel.summary.SummaryShape.TOTAL;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.Tally;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Updates a summary by the Space-Saving algorithm of Metwally, Agrawal and El Abbadi, without its
 * order by count. {@link Commits} makes each update atomic. Zeroed memory is an empty summary.
 *
 * <p>The floor is the most that a key which is not held can have. A new key starts from the floor,
 * and may take any place whose count is at or under it. A cursor, the hand, goes through the places
 * to find one. When it has passed the last, the floor is raised to a count that {@code capacity}
 * places have reached. There are twice as many places as that, so a raise frees many of them, and
 * an add takes amortised constant time.
 *
 * <p>The shift is added to the floor and to every count when they are read, which lets a merge
 * raise them all in one step. A key's doubt is the part of its count that may not be its own.
 *
 * <p>The invariant is that capacity × (floor + shift), plus what each count has above the floor, is
 * at most the total. An add raises the left side by at most its weight. A raise takes as much from
 * the counts as it gives to the floor. So no key that is not held has more than total / capacity. A
 * copy of greater capacity keeps the floor, since nothing is known of the keys that were dropped,
 * and so may pass the total by that floor for each unit of capacity added.
 *
 * <p>The search for a new floor runs while other writers go on. That is safe because the count of a
 * place never falls, even when its key changes. The hand is only a hint, and is written plainly: a
 * late store costs at worst one search that was not needed.
 */
public final class SpaceSaving {
  private static final int MAX_BACKOFF_SHIFT = 10;

  private final Memory memory;
  private final long base;
  private final int capacity;
  private final int end;
  private final Places places;
  private final Commits commits;
  private final Runnable beforeUpdate;

  /**
   * Attaches to a summary.
   *
   * @param beforeUpdate throws if no update may be made now; see {@link #freeze}
   */
  public SpaceSaving(Memory memory, long base, SummaryShape shape, Runnable beforeUpdate) {
    this.memory = memory;
    this.base = base;
    this.capacity = shape.capacity();
    this.end = shape.endOfPlaces();
    this.places = new Places(memory, base, shape);
    this.commits = new Commits(memory, base, places);
    this.beforeUpdate = beforeUpdate;
  }

  /**
   * Makes the summary final, once {@code beforeUpdate} has begun to throw in every process. An
   * update checks after it has read the commit word, so one empty commit makes it check again.
   */
  public void freeze() {
    commits.commitNothing();
  }

  /**
   * Adds weight to a key, whose true count rises by at least {@code certain}. That is more than the
   * weight in a merge, which adds the rest to the shift. The caller has run {@code beforeUpdate}.
   */
  public void add(KeyView key, long weight, long certain) {
    for (int failures = 0; weight > 0 && !tryAdd(begin(failures), key, weight, certain); ) {
      backOff(failures++);
    }
  }

  private boolean tryAdd(long idle, KeyView key, long weight, long certain) {
    long total = total();
    int place = find(key);
    if (place > 0 && certain == 1 && total != Long.MAX_VALUE) { // No count is above the total.
      return commits.increment(idle, place, total, places.count(place));
    }
    if (place == 0) {
      long floor = places.count(FLOOR);
      long count = Counts.plus(floor, weight);
      return insert(idle, key, floor, Counts.plus(total, weight), count, count - certain);
    }
    if (place == Places.ASTRAY) {
      commits.confirms(idle, place);
      return false;
    }
    long old = places.count(place);
    long count = Counts.plus(old, weight);
    if (certain == weight) {
      return commits.set(idle, place, Counts.plus(total, weight), count);
    }
    long known = Counts.clamp(old - places.pair(places.record(place) + DOUBT));
    return commits.set(
        idle, place, Counts.plus(total, weight), count, count - Counts.plus(known, certain));
  }

  /** Gives a key these counts in a summary that nobody else can see, if the floor is lower. */
  void put(KeyView key, long count, long certain) {
    for (boolean done = false; !done; ) {
      long idle = begin(0);
      long floor = places.count(FLOOR);
      int place = find(key);
      done =
          place == 0
              ? count <= floor || insert(idle, key, floor, total(), count, count - certain)
              : commits.set(idle, place, total(), count, count - certain);
    }
  }

  private boolean insert(long idle, KeyView key, long floor, long total, long count, long doubt) {
    // Any value is safe as the hand, and the mask keeps a damaged one from overflowing.
    int place = FIRST_PLACE + ((int) memory.getPlain(base + HAND) & (Integer.MAX_VALUE >> 1));
    while (place < end && places.count(place) > floor) {
      place++;
    }
    if (place >= end) {
      beginRound(floor);
      return false;
    }
    boolean done = commits.replace(idle, place, key, total, count, doubt);
    memory.putPlain(base + HAND, place - FIRST_PLACE + (done ? 1 : 0));
    return done;
  }

  private void beginRound(long floor) {
    try (FloorSearch search = FloorSearch.above(floor)) {
      for (int place = FIRST_PLACE; place < end; place++) {
        search.accept(places.count(place));
      }
      raiseFloor(search.reachedBy(capacity));
    }
    memory.putPlain(base + HAND, 0);
  }

  void raiseFloor(long floor) {
    for (int failures = 0; ; backOff(failures++)) {
      long idle = begin(failures);
      if (places.count(FLOOR) >= floor || commits.set(idle, FLOOR, total(), floor)) {
        return;
      }
    }
  }

  /** Adds to the total and to the shift, for the keys that another summary may have dropped. */
  void shift(long weight, long shift) {
    for (int failures = 0; !increase(begin(failures), SummaryShape.SHIFT, weight, shift); ) {
      backOff(failures++);
    }
  }

  /**
   * Accounts at once for the keys of a tally that are not held, and would only evict each other.
   * Their weight goes to the total, and the floor rises by that of the heaviest, which is returned.
   * It is 0 if there are too few such keys to pay for that, or if another writer came between.
   */
  long dropRareKeys(Tally tally, KeyGroups keys) {
    long idle = begin(0);
    for (int i = 0; i < tally.size(); i++) {
      tally.setAbsent(i, find(tally.key(keys, i)) == 0);
    }
    // Descend to the largest limit whose keys pay for it. Each step keeps fewer keys, so it ends.
    long limit = Long.MAX_VALUE;
    long weight = tally.absentWeight(limit);
    for (int step = 0; weight / capacity < limit; step++) {
      limit = Math.min(weight / capacity, step < 8 ? limit : limit / 2);
      weight = tally.absentWeight(limit);
    }
    return limit > 0 && increase(idle, FLOOR, weight, limit) ? limit : 0;
  }

  int capacity() {
    return capacity;
  }

  boolean hasUnusedPlace() {
    return places.count(end - 1) == 0;
  }

  private boolean increase(long idle, int field, long weight, long amount) {
    return commits.set(
        idle, field, Counts.plus(total(), weight), Counts.plus(places.count(field), amount));
  }

  private long begin(int failures) {
    long idle = commits.settle(failures);
    if (memory.seat() == null) { // Nobody can freeze a summary while its single writer has it.
      beforeUpdate.run();
    }
    return idle;
  }

  private int find(KeyView key) {
    return places.find(places.content(places.bucket(Places.hashOf(key))), key);
  }

  private long total() {
    return memory.getPlain(base + TOTAL);
  }

  private static void backOff(int failures) {
    int spins = ThreadLocalRandom.current().nextInt(32 << Math.min(failures, MAX_BACKOFF_SHIFT));
    for (int spin = 0; spin < spins; spin++) {
      Thread.onSpinWait();
    }
  }
}
