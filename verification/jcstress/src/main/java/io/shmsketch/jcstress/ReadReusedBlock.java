package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactMap;
import java.util.Arrays;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A writer gives a key of a table one value after another, while a reader gets it. Each update
 * frees a block that the next one fills with plain stores. So the reader must check the head after
 * the block, and the head's change must be visible before the reuse is. A single writer has no CAS
 * that would see to that.
 */
public final class ReadReusedBlock {
  private static final SketchSpec<ExactMap> SPEC = ExactMap.spec(1).withSeed(1);
  private static final int ROUNDS = 12;

  private ReadReusedBlock() {}

  /** Returns a value that repeats one byte. Every third is too long to lie inside its bucket. */
  private static byte[] value(int round) {
    byte[] value = new byte[round % 3 == 0 ? 200 : 100];
    Arrays.fill(value, (byte) round);
    return value;
  }

  private static boolean isWhole(ExactMap map) {
    byte[] seen = map.get(1);
    return seen == null || Arrays.equals(seen, value(seen[0]));
  }

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "every value was whole")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final ExactMap shared = SPEC.allocateDirect();
    private final ExactMap single = SPEC.singleWriter().allocateDirect();

    @Actor
    public void writer() {
      for (int round = 0; round < ROUNDS; round++) {
        shared.put(1, value(round));
        single.put(1, value(round));
      }
    }

    @Actor
    public void reader(ZZ_Result result) {
      result.r1 = true;
      result.r2 = true;
      for (int round = 0; round < 2 * ROUNDS; round++) {
        result.r1 &= isWhole(shared);
        result.r2 &= isWhole(single);
      }
    }
  }

  /** Reads one of two blocks, of two words each, without checking the head afterwards. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "a mix of two values")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private static final int HEAD = 4;

    private final Words words = new Words(5);

    @Actor
    public void writer() {
      for (int round = 1; round <= 4 * ROUNDS; round++) {
        int block = 2 * (round % 2);
        words.putUnordered(block, round);
        words.putUnordered(block + 1, round);
        words.putUnordered(HEAD, block);
      }
    }

    @Actor
    public void reader(Z_Result result) {
      result.r1 = true;
      for (int round = 0; round < 4 * ROUNDS; round++) {
        int block = (int) words.get(HEAD);
        result.r1 &= words.get(block) == words.get(block + 1);
      }
    }
  }
}
