package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.HeavyHitters;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * One thread makes a key heavy while another evicts it from its slot among the heavy hitters. Both
 * change the slot's count by CAS, so the add is either in the count that the evictor moves, or
 * finds that frozen and goes elsewhere. Otherwise its weight would be lost.
 */
public final class AddDuringEviction {
  private static final SketchSpec<HeavyHitters> SPEC = HeavyHitters.spec(0.5, 8);

  private AddDuringEviction() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "the key has all its weight")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final HeavyHitters sketch = SPEC.allocateDirect();

    public AsBuilt() {
      for (long key = 0; key < 30; key++) {
        sketch.add(key, key == 0 ? 1 : 20);
      }
    }

    @Actor
    public void adder() {
      sketch.add(0, 1000);
    }

    @Actor
    public void evictor() {
      sketch.add(99, 30);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = sketch.estimate(0) >= 1001;
    }
  }

  /** Both read the count and then store, so the evictor can move a count that lacks the add. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "the add is lost")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int COUNT = 0;
    private static final int MOVED = 1;
    private static final long FROZEN = -1;

    private final Words words = new Words(2);
    private boolean addedInSlot;

    @Actor
    public void adder() {
      addedInSlot = words.getUnordered(COUNT) != FROZEN;
      if (addedInSlot) {
        words.putUnordered(COUNT, 1000);
      }
    }

    @Actor
    public void evictor() {
      words.putUnordered(MOVED, words.getUnordered(COUNT));
      words.putUnordered(COUNT, FROZEN);
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = !addedInSlot || words.getUnordered(MOVED) == 1000;
    }
  }
}
