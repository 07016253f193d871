package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * Two threads each update a single-writer sketch and give up its seat, and try again while they are
 * refused. A single writer uses plain loads and stores, so only one thread may have the seat, and
 * the next must see all that it wrote.
 */
public final class SeatHandOver {
  private static final SketchSpec<CountMinSketch> SPEC =
      CountMinSketch.specOfSize(8, 3).singleWriter();

  private SeatHandOver() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "both adds count")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final CountMinSketch sketch = SPEC.allocateDirect();

    @Actor
    public void first() {
      add();
    }

    @Actor
    public void second() {
      add();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = sketch.estimate(1) == 2;
    }

    private void add() {
      while (true) {
        try {
          sketch.add(1);
          sketch.releaseWriter();
          return;
        } catch (IllegalStateException seatTaken) {
          Thread.onSpinWait();
        }
      }
    }
  }

  /** Takes the seat with a read and a write, in place of a CAS. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "an add is lost")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int SEAT = 0;
    private static final int COUNT = 1;

    private final Words words = new Words(2);

    @Actor
    public void first() {
      add();
    }

    @Actor
    public void second() {
      add();
    }

    @Arbiter
    public void check(Z_Result result) {
      result.r1 = words.get(COUNT) == 2;
    }

    private void add() {
      while (words.get(SEAT) != 0) {
        Thread.onSpinWait();
      }
      words.put(SEAT, 1);
      words.putUnordered(COUNT, words.getUnordered(COUNT) + 1);
      words.put(SEAT, 0);
    }
  }
}
