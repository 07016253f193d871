package io.shmsketch.jcstress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.StreamSummary;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/**
 * A single writer gives the few places of a Stream-Summary to one key after another, with plain
 * stores, while a reader lists it. A key has several words, so the reader checks afterwards that
 * the place was not reused, and the writer's eviction must be visible before its new key is.
 */
public final class ReadBesideSingleWriter {
  private static final SketchSpec<StreamSummary> SPEC = StreamSummary.spec(1, 32).singleWriter();
  private static final List<String> KEYS =
      Stream.of("a", "b", "c", "d", "e").map(letter -> letter.repeat(32)).toList();
  private static final int ROUNDS = 20;

  private ReadBesideSingleWriter() {}

  /** The library, through its public API. */
  @JCStressTest
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "every key was whole")
  @Outcome(expect = FORBIDDEN)
  @State
  public static class AsBuilt {
    private final StreamSummary summary = SPEC.allocateDirect();

    @Actor
    public void writer() {
      for (int round = 0; round < ROUNDS; round++) {
        summary.add(KEYS.get(round % KEYS.size()));
      }
    }

    @Actor
    public void reader(Z_Result result) {
      boolean whole = true;
      for (int round = 0; round < ROUNDS / 4; round++) {
        for (KeyCount entry : summary.top(1).entries()) {
          whole &= KEYS.contains(entry.keyAsString());
        }
      }
      result.r1 = whole;
    }
  }

  /** Reads a key's words without the check. */
  @JCStressTest
  @Outcome(id = "false", expect = ACCEPTABLE_INTERESTING, desc = "a mix of two keys")
  @Outcome(expect = ACCEPTABLE)
  @State
  public static class Weakened {
    private final Words key = new Words(2);

    @Actor
    public void writer() {
      for (int round = 0; round < ROUNDS; round++) {
        key.putUnordered(0, round);
        key.putUnordered(1, round);
      }
    }

    @Actor
    public void reader(Z_Result result) {
      boolean whole = true;
      for (int round = 0; round < ROUNDS; round++) {
        whole &= key.get(0) == key.get(1);
      }
      result.r1 = whole;
    }
  }
}
