package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * A step counts in a value that all lanes share, and some steps put a value of their own. A shared
 * value has its count at both ends, and a length that changes with it. So blocks of all sizes are
 * freed and reused all the time, and a value that was torn would show.
 */
final class ExactMapWorkload extends Workload<ExactMap> implements Samples.Filler {
  private static final int SHARED = 10;
  private static final int EVERY = 4;

  ExactMapWorkload() {
    super("exact-map", () -> ExactMap.spec(100));
  }

  @Override
  void step(ExactMap map, long key) {
    map.update(
        -1 - key % SHARED,
        value -> {
          long count = countIn(value) + 1;
          int end = Long.BYTES * (int) (count % 16 == 0 ? 400 : count % 16);
          value.set(new byte[0]).putLong(0, count).putLong(end, count);
        });
    if (key % EVERY == 0) {
      byte[] first = Samples.bytesOf(-key);
      require(map.putIfAbsent(key, first, WINDOW), "a new key was taken");
      require(map.compareAndSet(key, first, Samples.bytesOf(key)), "a value was lost");
    }
  }

  private long countIn(Value value) {
    if (!value.isPresent()) {
      return 0;
    }
    require(value.getLong(0) == value.getLong(value.length() - Long.BYTES), "a value was torn");
    return value.getLong(0);
  }

  private long countOf(ExactMap map, long key) {
    Value value = new Value();
    map.get(key, value);
    return countIn(value);
  }

  private static boolean hasOwn(ExactMap map, long key) {
    return key % EVERY != 0 || Arrays.equals(map.get(key), Samples.bytesOf(key));
  }

  @Override
  boolean shows(ExactMap map, long key, int missing) {
    return hasOwn(map, key) && countOf(map, -1 - key % SHARED) > 0;
  }

  @Override
  void check(ExactMap map, Ledger ledger) {
    require(ledger.acknowledged().allMatch(key -> hasOwn(map, key)), "a value was lost");
    long counted = LongStream.range(-SHARED, 0).map(key -> countOf(map, key)).sum();
    long extra = counted - ledger.acknowledged().count();
    require(extra >= 0 && extra <= ledger.doubts(), "the shared counts are off by " + extra);
  }

  @Override
  public void add(Sketch map, long[] keys) {
    Arrays.stream(keys).mapToObj(Samples::bytesOf).forEach(key -> ((ExactMap) map).put(key, key));
  }

  @Override
  public boolean holds(Sketch map, long[] keys) {
    return Arrays.stream(keys)
        .mapToObj(Samples::bytesOf)
        .allMatch(key -> Arrays.equals(((ExactMap) map).get(key), key));
  }
}
