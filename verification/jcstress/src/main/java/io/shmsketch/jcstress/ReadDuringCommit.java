package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.ordered.SkipListSet;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/**
 * One thread changes a score in a sorted set, which writes several words, while another reads the
 * set twice. The reader must see all of the change or none of it, and having seen it once must see
 * it again.
 */
public final class ReadDuringCommit {
  private static final SketchSpec<SkipListSet> SPEC = SkipListSet.spec(4, 8);

  private ReadDuringCommit() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(
      id = {"0, 0", "0, 1", "1, 1"},
      expect = ACCEPTABLE,
      desc = "before, then after")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final SkipListSet set = SPEC.allocateDirect();

    public AsBuilt() {
      set.putAll(new long[] {1, 2}, new double[] {1, 2});
    }

    @Actor
    public void writer() {
      set.put(1, 3);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = set.rank(1);
      result.r2 = set.count(2.5, 4);
    }
  }

  /** Reads the words as they are, without checking for a commit that is half applied. */
  @JCStressTest
  @Outcome(id = "1, 0", expect = ACCEPTABLE_INTERESTING, desc = "after, then before")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int RANK = 0;
    private static final int SCORE = 1;

    private final Words words = new Words(2);

    @Actor
    public void writer() {
      words.put(RANK, 1);
      words.put(SCORE, 1);
    }

    @Actor
    public void reader(JJ_Result result) {
      result.r1 = words.get(RANK);
      result.r2 = words.get(SCORE);
    }
  }
}
