package io.shmsketch.jcstress;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.GrowingBloomFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * One thread adds a key to a growing filter while another makes the filter grow and adds the same
 * key. Each writes one word and then reads the word that the other writes: the first sets bits and
 * reads the number of the top layer, and the second raises that number and reads the bits. There is
 * one winner only if neither read overtakes the write before it.
 */
public final class WinnerAcrossGrowth {
  private static final SketchSpec<GrowingBloomFilter> SPEC = GrowingBloomFilter.spec(1, 1e-6);

  private WinnerAcrossGrowth() {}

  /** The library, through its public API. */
  @JCStressTest
  @JCStressMeta(OneWinner.Required.class)
  @State
  public static class AsBuilt {
    private final GrowingBloomFilter filter = SPEC.allocateDirect();

    public AsBuilt() {
      try {
        filter.prepareGrowth();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = filter.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      filter.add(2); // fills layer 0
      result.r2 = filter.add(1);
    }
  }

  /** Makes the same steps with no ordering, so both reads can miss both writes. */
  @JCStressTest
  @JCStressMeta(OneWinner.Control.class)
  @State
  public static class Weakened {
    private static final int OLD_LAYER = 0;
    private static final int NEW_LAYER = 1;
    private static final int TOP = 2;

    private final Words words = new Words(3);

    @Actor
    public void first(ZZ_Result result) {
      words.putUnordered(OLD_LAYER, 1);
      result.r1 = words.getUnordered(TOP) == OLD_LAYER || words.fill(NEW_LAYER);
    }

    @Actor
    public void second(ZZ_Result result) {
      words.putUnordered(TOP, NEW_LAYER);
      result.r2 = words.getUnordered(OLD_LAYER) == 0 && words.fill(NEW_LAYER);
    }
  }
}
