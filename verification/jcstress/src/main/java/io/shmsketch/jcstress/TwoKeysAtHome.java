package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.exact.CounterMap;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Two threads count in different keys of one bucket, which is at home. Both choose the same free
 * slot and fill it with plain stores, so only the one that holds the home may do so.
 */
public final class TwoKeysAtHome {
  private static final SketchSpec<CounterMap> SPEC = CounterMap.spec(1).withSeed(1);

  private TwoKeysAtHome() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "3, 30", expect = ACCEPTABLE, desc = "both counts are right")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final CounterMap counters = SPEC.allocateDirect();

    @Actor
    public void first() {
      counters.addAndGet(1, 1);
      counters.addAndGet(1, 2);
    }

    @Actor
    public void second() {
      counters.addAndGet(2, 10);
      counters.addAndGet(2, 20);
    }

    @Arbiter
    public void counts(JJ_Result result) {
      result.r1 = counters.get(1);
      result.r2 = counters.get(2);
    }
  }

  /** Each writes a slot that has no tag, and only then races to tag it. */
  @JCStressTest
  @Outcome(
      id = {"3, 30", "30, 3"},
      expect = ACCEPTABLE,
      desc = "each has a slot")
  @Outcome(
      id = {"3, 3", "30, 30"},
      expect = ACCEPTABLE_INTERESTING,
      desc = "the loser wrote over the winner's entry")
  @State
  public static class Weakened {
    private final Words tags = new Words(2);
    private final Words slots = new Words(2);

    @Actor
    public void first() {
      put(3);
    }

    @Actor
    public void second() {
      put(30);
    }

    private void put(long count) {
      int slot;
      do {
        slot = (int) tags.get(0);
        slots.putUnordered(slot, count);
      } while (!tags.fill(slot));
    }

    @Arbiter
    public void counts(JJ_Result result) {
      result.r1 = slots.get(0);
      result.r2 = slots.get(1);
    }
  }
}
