package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.keyed.SketchMap;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/**
 * One thread updates an idle key of a map, while another creates a key and wants the idle one's
 * space. Each changes the same lease by a CAS, so only one of them has that space afterwards, and
 * the other finds its own.
 */
public final class RenewOrReuse {
  private static final SketchSpec<SketchMap<WindowedCountMinSketch>> SPEC =
      SketchMap.spec(WindowedCountMinSketch.spec(0.9, 0.5, Duration.ofSeconds(1), 1), 3)
          .onEventTime()
          .withSeed(1);

  private RenewOrReuse() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "1, 100", expect = ACCEPTABLE, desc = "each key has its own add")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final SketchMap<WindowedCountMinSketch> later;
    private final WindowedCountMinSketch idle;

    /** Every place is taken, and the first is that of the key which is then updated. */
    public AsBuilt() {
      SketchMap<WindowedCountMinSketch> map = SPEC.allocateDirect();
      later = map.withClock(() -> 5000);
      idle = map.getOrCreate(0).withClock(() -> 5000);
      map.getOrCreate(1);
      map.getOrCreate(2);
    }

    @Actor
    public void updater() {
      idle.add(7);
    }

    @Actor
    public void creator() {
      later.getOrCreate(3).add(7, 100);
    }

    @Arbiter
    public void check(JJ_Result result) {
      result.r1 = later.getOrCreate(0).total();
      result.r2 = later.getOrCreate(3).total();
    }
  }

  /** Reads the lease and then writes it. */
  @JCStressTest
  @Outcome(id = "true, true", expect = ACCEPTABLE_INTERESTING, desc = "two keys in one place")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private final Words lease = new Words(1);

    @Actor
    public void updater(ZZ_Result result) {
      result.r1 = take();
    }

    @Actor
    public void creator(ZZ_Result result) {
      result.r2 = take();
    }

    private boolean take() {
      boolean vacant = lease.get(0) == 0;
      lease.put(0, 1);
      return vacant;
    }
  }
}
