package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Two threads add to one key of a Count-Min sketch and read its count, as a rate limit does. At
 * least one must see both adds, so each increments every row before it reads any.
 */
public final class AddAndEstimate {
  private static final SketchSpec<CountMinSketch> SPEC = CountMinSketch.specOfSize(8, 3);

  private AddAndEstimate() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(
      id = {"1, 2", "2, 1", "2, 2"},
      expect = ACCEPTABLE,
      desc = "one sees both")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final CountMinSketch sketch = SPEC.allocateDirect();

    @Actor
    public void first(JJ_Result result) {
      result.r1 = sketch.addAndEstimate(1, 1);
    }

    @Actor
    public void second(JJ_Result result) {
      result.r2 = sketch.addAndEstimate(1, 1);
    }
  }

  /** Takes the least result of its own increments, so each thread can be first in some row. */
  @JCStressTest
  @Outcome(id = "1, 1", expect = ACCEPTABLE_INTERESTING, desc = "neither sees both")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int ROWS = 3;

    private final Words rows = new Words(ROWS);

    @Actor
    public void first(JJ_Result result) {
      result.r1 = addAndEstimate();
    }

    @Actor
    public void second(JJ_Result result) {
      result.r2 = addAndEstimate();
    }

    private long addAndEstimate() {
      long least = Long.MAX_VALUE;
      for (int row = 0; row < ROWS; row++) {
        least = Math.min(least, rows.increment(row));
      }
      return least;
    }
  }
}
