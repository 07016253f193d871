package io.shmsketch.crash;

import io.shmsketch.ordered.SkipListSet;
import java.util.stream.LongStream;

/**
 * Every step increments a counter member, moves a shared one, and replaces one of its lane's own.
 */
final class SortedSetWorkload extends Workload<SkipListSet> {
  private static final int SHARED = 100;
  private static final int OWN = 8;
  private static final long COUNTER = -1000;

  SortedSetWorkload() {
    super("sorted-set", () -> SkipListSet.spec(SHARED + 1 + 16 * OWN, 8));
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
  }

  @Override
  void probe(SkipListSet set) {
    require(set.count(Double.NEGATIVE_INFINITY, 0.25) == SHARED, "a shared member was lost");
    require(LongStream.range(-SHARED, 0).map(set::rank).distinct().count() > 1, "ranks are wrong");
  }

  @Override
  void check(SkipListSet set, Ledger ledger) {
    double extra = set.score(COUNTER) - (double) ledger.acknowledged().count();
    require(extra >= 0 && extra <= ledger.doubts(), "the counter is off by " + extra);
    require(set.count(0.25, 0.75) == (long) ledger.lanes() * OWN, "a member was lost");
  }
}
