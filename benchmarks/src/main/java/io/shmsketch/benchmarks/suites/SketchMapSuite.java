package io.shmsketch.benchmarks.suites;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.keyed.SketchMap;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Finding a key's HyperLogLog and adding to it, beside a ConcurrentHashMap of the same sketches in
 * direct memory. Every key is present. Strings are the objects that the maps were given, with their
 * hash codes cached, which is the peer's best case. Bytes must first become a String for the peer.
 */
final class SketchMapSuite extends Suite {
  private static final String PEER = "ConcurrentHashMap";
  private static final SketchSpec<HyperLogLog> INNER = HyperLogLog.spec(6);

  SketchMapSuite() {
    timeSize(Size.IN_CACHE, 1 << 10);
    timeSize(Size.OUT_OF_CACHE, 1 << 20);
  }

  private void timeSize(Size size, int count) {
    String longs = size.row("SketchMap lookup and add, long keys");
    time(longs, () -> byLong(count, ours(count)::getOrCreate));
    time(longs + ": " + PEER, () -> byLong(count, SketchMapSuite.<Long>peer()::apply));
    String strings = size.row("SketchMap lookup and add, String keys");
    time(strings, () -> byObject(count, Texts::id, ours(count)::getOrCreate));
    time(strings + ": " + PEER, () -> byObject(count, Texts::id, peer()));
    String bytes = size.row("SketchMap lookup and add, byte[] keys");
    LongFunction<byte[]> encoded = number -> Texts.id(number).getBytes(UTF_8);
    time(bytes, () -> byObject(count, encoded, ours(count)::getOrCreate));
    time(
        bytes + ": " + PEER,
        () -> {
          Function<String, HyperLogLog> peer = peer();
          return byObject(count, encoded, key -> peer.apply(new String(key, UTF_8)));
        });
    for (String row : new String[] {longs, strings, bytes}) {
      goalAgainst(PEER, row, 1);
    }
  }

  private static SketchMap<HyperLogLog> ours(int count) throws IOException {
    return Scratch.mapped(SketchMap.spec(INNER, count));
  }

  /** A plain get comes first, because computeIfAbsent may lock even when the key is there. */
  private static <K> Function<K, HyperLogLog> peer() {
    Map<K, HyperLogLog> map = new ConcurrentHashMap<>();
    return key -> {
      HyperLogLog sketch = map.get(key);
      return sketch != null ? sketch : map.computeIfAbsent(key, absent -> INNER.allocateDirect());
    };
  }

  private static Loop byLong(int count, LongFunction<HyperLogLog> lookUp) {
    Keys.first(count).forEach(key -> lookUp.apply(key).add(key));
    long[] visitor = {0};
    return Loop.updating(Keys.among(count), key -> lookUp.apply(key).add(visitor[0]++));
  }

  private static <K> Loop byObject(
      int count, LongFunction<K> keyOf, Function<K, HyperLogLog> lookUp) {
    var all = LongStream.range(0, count).mapToObj(keyOf).toList();
    all.forEach(key -> lookUp.apply(key).add(0));
    SplittableRandom random = new SplittableRandom(count);
    long[] visitor = {0};
    return Loop.updating(
            numbers -> Arrays.setAll(numbers, i -> random.nextInt(count)),
            number -> lookUp.apply(all.get((int) number)).add(visitor[0]++))
        .on(lookUp);
  }
}
