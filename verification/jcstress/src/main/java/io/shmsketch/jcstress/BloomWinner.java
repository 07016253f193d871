package io.shmsketch.jcstress;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Two threads add the same key to a Bloom filter, and exactly one must be told that it was new. The
 * key has bits in several words, so the last word that lacks bits decides, and is filled after the
 * others.
 */
public final class BloomWinner {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1, 1e-9);

  private BloomWinner() {}

  /** The library, through its public API. */
  @JCStressTest
  @JCStressMeta(OneWinner.Required.class)
  @State
  public static class AsBuilt {
    private final BloomFilter filter = SPEC.allocateDirect();

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = filter.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = filter.add(1);
    }
  }

  /** Calls the key new if it changed any word, so each thread can win a different one. */
  @JCStressTest
  @JCStressMeta(OneWinner.Control.class)
  @State
  public static class Weakened {
    private static final int WORDS = 8;

    private final Words words = new Words(WORDS);

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = add();
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = add();
    }

    private boolean add() {
      boolean changed = false;
      for (int word = 0; word < WORDS; word++) {
        changed |= words.fill(word);
      }
      return changed;
    }
  }
}
