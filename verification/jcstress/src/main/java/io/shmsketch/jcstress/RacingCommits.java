package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.StreamSummary;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * Two threads add the same two keys to a Stream-Summary, with weights of 1 and more. An update
 * reads the total and a count, and writes both. The commit word puts updates in order, so that none
 * is lost and no key gets two places.
 */
public final class RacingCommits {
  private static final SketchSpec<StreamSummary> SPEC = StreamSummary.spec(1, 8);

  private RacingCommits() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "8, 5", expect = ACCEPTABLE, desc = "the total and key 1 have every add")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final StreamSummary summary = SPEC.allocateDirect();

    @Actor
    public void first() {
      summary.add(1);
      summary.add(1);
      summary.add(2, 2);
    }

    @Actor
    public void second() {
      summary.add(2);
      summary.add(1, 3);
    }

    @Arbiter
    public void check(JJ_Result result) {
      result.r1 = summary.total();
      result.r2 = summary.top(1).entries().get(0).count();
    }
  }

  /** Writes the same two words with no commit word. */
  @JCStressTest
  @Outcome(id = "2, 2", expect = ACCEPTABLE)
  @Outcome(expect = ACCEPTABLE_INTERESTING, desc = "an add is lost")
  @State
  public static class Weakened {
    private static final int TOTAL = 0;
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
    public void check(JJ_Result result) {
      result.r1 = words.get(TOTAL);
      result.r2 = words.get(COUNT);
    }

    private void add() {
      long total = words.get(TOTAL);
      long count = words.get(COUNT);
      words.put(TOTAL, total + 1);
      words.put(COUNT, count + 1);
    }
  }
}
