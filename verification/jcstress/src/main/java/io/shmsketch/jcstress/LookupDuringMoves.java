package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.CuckooFilter;
import java.util.stream.LongStream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.J_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * One thread looks up keys in a cuckoo filter while another's adds move them between their two
 * buckets. A key could slip past a reader, from the bucket that it has yet to read into the one
 * that it has read. Such moves are counted, and a lookup reads the counter, the low bucket, the
 * high bucket and the counter again, in that order.
 */
public final class LookupDuringMoves {
  private static final SketchSpec<CuckooFilter> SPEC = CuckooFilter.spec(1);

  private LookupDuringMoves() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "0", expect = ACCEPTABLE, desc = "no key was missed")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private static final int PINNED = 60;

    private final CuckooFilter filter = SPEC.allocateDirect();
    private final long[] pinned = LongStream.range(0, PINNED).toArray();
    private final boolean[] found = new boolean[PINNED];

    public AsBuilt() {
      filter.addAll(pinned);
    }

    @Actor
    public void mover() {
      for (long key = PINNED; key < 2 * PINNED; key++) {
        filter.add(key);
        filter.remove(key);
      }
    }

    @Actor
    public void reader(J_Result result) {
      for (int i = 0; i < 4 * PINNED; i++) {
        result.r1 += filter.mightContain(i % PINNED) ? 0 : 1;
        if (i % 16 == 0) {
          filter.mightContainEach(pinned, found);
          for (boolean one : found) {
            result.r1 += one ? 0 : 1;
          }
        }
      }
    }
  }

  /** Reads the two buckets in order, but has no counter. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "the key was missed")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int LOW = 0;
    private static final int HIGH = 1;
    private static final int ROUNDS = 60;

    private final Words buckets = new Words(2);

    public Weakened() {
      buckets.fill(HIGH);
    }

    @Actor
    public void mover() {
      for (int round = 0; round < ROUNDS; round++) {
        int to = round % 2 == 0 ? LOW : HIGH;
        buckets.put(to, 1);
        buckets.put(LOW + HIGH - to, 0);
      }
    }

    @Actor
    public void reader(Z_Result result) {
      boolean always = true;
      for (int round = 0; round < ROUNDS; round++) {
        always &= buckets.get(LOW) != 0 || buckets.get(HIGH) != 0;
      }
      result.r1 = always;
    }
  }
}
