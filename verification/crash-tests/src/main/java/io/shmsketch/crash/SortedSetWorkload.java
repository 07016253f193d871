package io.shmsketch.crash;

import io.shmsketch.ordered.PutRule;
import io.shmsketch.ordered.SkipListSet;
import java.util.stream.LongStream;

/**
 * Every step increments a counter member, moves a shared one, and replaces one of its lane's own.
 * Some steps also add a block of members, and remove it as one range that needs several commits.
 */
final class SortedSetWorkload extends Workload<SkipListSet> {
  private static final int SHARED = 100;
  private static final int OWN = 8;
  private static final long COUNTER = -1000;
  private static final long HIGHEST_STEP = -1001;

  private static final int LANES = 16;
  private static final int BLOCK = 500;
  private static final int STEPS_PER_BLOCK = 128;

  /** The blocks have scores above every other, lane after lane. */
  private static final long FIRST_BLOCK = 1L << 50;

  SortedSetWorkload() {
    super("sorted-set", () -> SkipListSet.spec(SHARED + 2 + LANES * (OWN + BLOCK), 8));
  }

  @Override
  void prepare(SkipListSet set) {
    set.putAll(LongStream.range(-SHARED, 0).toArray(), new double[SHARED]);
  }

  @Override
  void step(SkipListSet set, long key) {
    set.increment(COUNTER, 1);
    set.put(-1 - key % SHARED, (double) (-key % 37));
    long own = Ledger.key(Ledger.laneOf(key), key % OWN);
    set.remove(own);
    require(set.putIfAbsent(own, 0.5), "a removed member came back");
    set.put(HIGHEST_STEP, 1.0 + Ledger.stepOf(key), PutRule.IF_GREATER);
    if (Ledger.stepOf(key) % STEPS_PER_BLOCK == 0) {
      addAndRemoveBlock(set, blockOf(Ledger.laneOf(key)));
    }
  }

  /** A member is its own score. The highest is added first, and is also the first to be deleted. */
  private void addAndRemoveBlock(SkipListSet set, long block) {
    long[] members = LongStream.range(0, BLOCK).map(i -> block + BLOCK - 1 - i).toArray();
    set.putAll(members, LongStream.of(members).asDoubleStream().toArray());
    long removed = set.removeByScore((double) block, (double) (block + BLOCK));
    require(removed == BLOCK, "a range held " + removed + " members");
  }

  private static long blockOf(int lane) {
    return FIRST_BLOCK + (long) lane * BLOCK;
  }

  @Override
  void probe(SkipListSet set) {
    require(set.count(Double.NEGATIVE_INFINITY, 0.25) == SHARED, "a shared member was lost");
    require(LongStream.range(-SHARED, 0).map(set::rank).distinct().count() > 1, "ranks are wrong");
    for (int lane = 0; lane < LANES; lane++) {
      // The second count allows for a worker that is still finishing its last step.
      long block = blockOf(lane);
      require(
          set.count((double) block, (double) (block + BLOCK)) == 0
              || set.rank(block + BLOCK - 1) >= 0
              || set.count((double) block, (double) (block + BLOCK)) == 0,
          "a range was removed in part");
    }
  }

  @Override
  boolean shows(SkipListSet set, long key, int missing) {
    return set.score(COUNTER) > (double) (Ledger.stepOf(key) - missing)
        && set.rank(-1 - key % SHARED) >= 0;
  }

  @Override
  void check(SkipListSet set, Ledger ledger) {
    double extra = set.score(COUNTER) - (double) ledger.acknowledged().count();
    require(extra >= 0 && extra <= ledger.doubts(), "the counter is off by " + extra);
    long highest = ledger.acknowledged().map(Ledger::stepOf).max().orElseThrow();
    require(set.score(HIGHEST_STEP) > highest, "a score that only rises has fallen");
    long absent = (long) ledger.lanes() * OWN - set.count(0.25, 0.75);
    require(absent >= 0 && absent <= ledger.pausedSteps(), "a member was lost");
  }
}
