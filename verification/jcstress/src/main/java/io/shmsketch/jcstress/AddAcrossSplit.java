package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import java.util.stream.LongStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * Two threads add so many keys to a table of one bucket that it is split, and then its children
 * are. A split copies a bucket, so it must first stop that from changing.
 */
public final class AddAcrossSplit {
  private static final SketchSpec<ExactSet> SPEC = ExactSet.spec(1).withSeed(1);
  private static final int KEYS = 80;

  private AddAcrossSplit() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "every key is there once")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final ExactSet set = SPEC.allocateDirect();

    @Actor
    public void first() {
      LongStream.range(0, KEYS / 2).forEach(set::add);
    }

    @Actor
    public void second() {
      LongStream.range(KEYS / 2, KEYS).forEach(set::add);
    }

    @Arbiter
    public void keys(Z_Result result) {
      result.r1 = set.size() == KEYS && LongStream.range(0, KEYS).allMatch(set::contains);
    }
  }

  /** Copies the parent to its child without freezing it. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "the key was left behind")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int PARENT = 0;
    private static final int CHILD = 1;
    private static final int CHILD_IS_SET = 2;

    private final Words words = new Words(3);

    @Actor
    public void adder() {
      words.fill(words.get(CHILD_IS_SET) == 0 ? PARENT : CHILD);
    }

    @Actor
    public void splitter() {
      words.put(CHILD, words.get(PARENT));
      words.fill(CHILD_IS_SET);
    }

    @Arbiter
    public void keys(Z_Result result) {
      result.r1 = words.get(CHILD) == 1;
    }
  }
}
