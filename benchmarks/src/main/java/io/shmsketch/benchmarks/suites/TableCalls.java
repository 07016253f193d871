package io.shmsketch.benchmarks.suites;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.timing.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/** Makes one call for each of a run's keys of 24 bytes, which are made before the clock starts. */
abstract class TableCalls<K> implements Trial {
  /** The calls of one run. Their keys should take little of the cache beside the table. */
  static final int CALLS = 2048;

  static final int KEY_BYTES = 24;

  private static final String PREFIX = "order-17";
  private static final byte[] REUSED = new byte[KEY_BYTES];

  private final Predicate<K> call;
  private final List<K> keys = new ArrayList<>();
  private final int count;

  TableCalls(Predicate<K> call, int count) {
    this.call = call;
    this.count = count;
  }

  static <K> Trial amongFirst(int n, LongFunction<K> keys, Predicate<K> call) {
    SplittableRandom random = new SplittableRandom(1);
    return new TableCalls<K>(call, CALLS) {
      @Override
      K nextKey() {
        return keys.apply(random.nextInt(n));
      }
    };
  }

  static <K> void fill(LongFunction<K> keys, Predicate<K> add, int count) {
    for (int number = 0; number < count; number++) {
      boolean unused = add.test(keys.apply(number));
    }
  }

  static String text(long number) {
    return new String(reusedBytes(number), ISO_8859_1);
  }

  static byte[] bytes(long number) {
    return reusedBytes(number).clone();
  }

  /** Writes a key with no garbage, which would push a small table out of the cache. */
  static byte[] reusedBytes(long number) {
    long bits = Keys.key(number);
    for (int i = 0; i < KEY_BYTES; i++) {
      REUSED[i] = (byte) (i < PREFIX.length() ? PREFIX.charAt(i) : 'a' + (bits >>> (4 * i) & 15));
    }
    return REUSED;
  }

  abstract K nextKey() throws IOException;

  @Override
  public Object subject() {
    return call;
  }

  @Override
  public void prepare() throws IOException {
    keys.clear();
    while (keys.size() < count) {
      keys.add(nextKey());
    }
  }

  @Override
  public long run() {
    long yes = 0;
    for (int i = 0; i < count; i++) {
      yes += call.test(keys.get(i)) ? 1 : 0;
    }
    return yes;
  }
}
