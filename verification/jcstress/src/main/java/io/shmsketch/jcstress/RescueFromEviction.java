package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.TopKeys;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * One thread makes a key heavy while another evicts it from the table of heavy hitters. The adder
 * counts and then reads the key's slot. The evictor marks the slot as doomed and then reads the
 * count. One of them must see what the other wrote, or a heavy key would vanish from a report that
 * claims to be complete.
 */
public final class RescueFromEviction {
  private static final SketchSpec<HeavyHitters> SPEC = HeavyHitters.spec(0.5, 8);

  private RescueFromEviction() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "the key is listed, or the report owns up")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final HeavyHitters sketch = SPEC.allocateDirect();

    public AsBuilt() {
      for (long key = 0; key < 16; key++) {
        sketch.add(key, key == 0 ? 1 : 2);
      }
    }

    @Actor
    public void adder() {
      sketch.add(0, 1000);
    }

    @Actor
    public void evictor() {
      sketch.add(99, 3);
    }

    @Arbiter
    public void check(Z_Result result) {
      TopKeys report = sketch.heavyHitters();
      result.r1 =
          !report.complete() || report.entries().stream().anyMatch(entry -> entry.keyAsLong() == 0);
    }
  }

  /** Makes the same steps with no ordering, so both reads can miss both writes. */
  @JCStressTest
  @Outcome(id = "false, false", expect = ACCEPTABLE_INTERESTING, desc = "the key is lost")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int COUNT = 0;
    private static final int DOOMED = 1;

    private final Words words = new Words(2);

    @Actor
    public void adder(ZZ_Result result) {
      words.putUnordered(COUNT, 1000);
      result.r1 = words.getUnordered(DOOMED) != 0;
    }

    @Actor
    public void evictor(ZZ_Result result) {
      words.putUnordered(DOOMED, 1);
      result.r2 = words.getUnordered(COUNT) != 0;
    }
  }
}
