package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * A step adds a key of its own, removes it and adds it again. It also adds a key for which all
 * lanes race. Without a TTL the set grows many times. With one, the adds reuse the space of expired
 * keys. Every step also takes a token, which is a key that only its winner removes.
 */
final class ExactSetWorkload extends Workload<ExactSet> implements Samples.Filler {
  private static final int ADDS_PER_STEP = 3;
  private static final int EVERY_WITH_TTL = 32;
  private static final int TTL_CAPACITY = ADDS_PER_STEP * MAX_STEPS / EVERY_WITH_TTL;

  private final int every;

  ExactSetWorkload() {
    this("exact-set", () -> ExactSet.spec(8192, Long.BYTES), 1);
  }

  private ExactSetWorkload(String name, Supplier<SketchSpec<ExactSet>> spec, int every) {
    super(name, spec);
    this.every = every;
  }

  @Override
  List<Workload<?>> variants() {
    return List.of(
        new ExactSetWorkload(
            "exact-set-ttl",
            () -> ExactSet.spec(TTL_CAPACITY, WINDOW, Long.BYTES),
            EVERY_WITH_TTL));
  }

  @Override
  void prepare(ExactSet set) {
    if (every == EVERY_WITH_TTL) {
      set.addAll(LongStream.range(0, TTL_CAPACITY).toArray());
    }
  }

  @Override
  void step(ExactSet set, long key) {
    long token = Long.MIN_VALUE;
    while (!set.add(token)) {
      token++; // Another lane has that one, or had it when it was killed.
    }
    require(set.remove(token), "a token had two winners");
    if (key % every == 0) {
      require(set.add(key), "a new key was taken for a repeat");
      set.add(sharedKey(key));
      require(set.remove(key) && !set.contains(key), "a key could not be removed");
      require(set.add(key) && !set.add(key), "a removed key could not be added once");
    }
  }

  private static long sharedKey(long key) {
    return -1 - Ledger.stepOf(key);
  }

  @Override
  boolean shows(ExactSet set, long key, int missing) {
    return key % every != 0 || (set.contains(key) && set.contains(sharedKey(key)));
  }

  @Override
  void check(ExactSet set, Ledger ledger) {
    long[] held =
        ledger
            .acknowledged()
            .filter(key -> key % every == 0)
            .flatMap(key -> LongStream.of(key, sharedKey(key)))
            .distinct()
            .toArray();
    require(Arrays.stream(held).allMatch(set::contains), "a key was lost");
    long extra = set.size() - held.length;
    require(extra >= 0 && extra <= 2L * ledger.doubts(), "the size is off by " + extra);
  }

  @Override
  public void add(Sketch set, long[] keys) {
    Arrays.stream(keys).forEach(key -> ((ExactSet) set).add(Samples.bytesOf(key)));
  }

  @Override
  public boolean holds(Sketch set, long[] keys) {
    return Arrays.stream(keys).allMatch(key -> ((ExactSet) set).contains(Samples.bytesOf(key)));
  }
}
