package io.shmsketch.jcstress;

import io.shmsketch.SketchSpec;
import io.shmsketch.membership.WindowedBloomFilter;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * Two threads add the same key to a windowed filter, with clocks that are in different slices of
 * time. The later may look in the earlier slice before the key is there. So the winner of the
 * earlier slice reads the current slice again after setting its bits, and must win that one too.
 */
public final class WinnerAcrossSlices {
  private static final SketchSpec<WindowedBloomFilter> SPEC =
      WindowedBloomFilter.spec(1, 1e-3, Duration.ofSeconds(2), 2);

  private WinnerAcrossSlices() {}

  /** The library, through its public API. */
  @JCStressTest
  @JCStressMeta(OneWinner.Required.class)
  @State
  public static class AsBuilt {
    private final WindowedBloomFilter early = SPEC.allocateDirect().withClock(() -> 0);
    private final WindowedBloomFilter late = early.withClock(() -> 1000);

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = early.add(1);
    }

    @Actor
    public void second(ZZ_Result result) {
      result.r2 = late.add(1);
    }
  }

  /** Does not look at the current slice again after winning. */
  @JCStressTest
  @JCStressMeta(OneWinner.Control.class)
  @State
  public static class Weakened {
    private static final int EARLY = 0;
    private static final int LATE = 1;
    private static final int CURRENT = 2;

    private final Words words = new Words(3);

    @Actor
    public void first(ZZ_Result result) {
      result.r1 = add();
    }

    @Actor
    public void second(ZZ_Result result) {
      words.fill(CURRENT);
      result.r2 = add();
    }

    private boolean add() {
      return words.get(CURRENT) == EARLY
          ? words.fill(EARLY)
          : words.get(EARLY) == 0 && words.fill(LATE);
    }
  }
}
