package io.shmsketch.benchmarks.suites;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.setup.IoAction;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import net.openhft.chronicle.core.values.LongValue;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.set.ChronicleSet;
import net.openhft.chronicle.set.ChronicleSetBuilder;
import net.openhft.chronicle.values.Values;
import org.HdrHistogram.Histogram;

/**
 * The exact tables beside Chronicle Map, Caffeine and Bucket4j. Keys have 24 bytes. They are arrays
 * beside Chronicle Map and strings beside the others, as suits each peer, and are made afresh for
 * each run as a request's would be. Whatever reads a clock reads the system's.
 */
final class ExactSuite extends Suite {
  private static final Duration TTL = Duration.ofHours(1);
  private static final int CLIENTS = 100_000;
  private static final int PERMITS = 100;
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final int GROWN_KEYS = 1 << 22;
  private static final int KEY_BYTES = 24;
  private static final String PREFIX = "order-17";
  private static final byte[] DIGITS = new byte[KEY_BYTES];

  /** The calls of one run. Their keys should take little of the cache beside the table. */
  private static final int CALLS = 2048;

  private static final String FILE = "table";

  /**
   * A set of ours or of a peer.
   *
   * @param clear empties it and keeps its space
   */
  private record AnySet<K>(
      LongFunction<K> keys, Predicate<K> add, Predicate<K> contains, IoAction clear) {}

  ExactSuite() {
    for (Size size : Size.values()) {
      boolean small = size == Size.IN_CACHE;
      int n = small ? 1 << 15 : 1 << 23;
      timeSet(size, "Exact set", "", n, () -> ours(ExactSet.spec(n)));
      timeSet(size, "Exact set", ": Chronicle Map", n, () -> chronicleSet(n));
      timeSet(size, "Expiring set", "", n, () -> oursWithText(ExactSet.spec(n, TTL)));
      timeAdds(size.row("Expiring set add") + ": Caffeine", size, n, () -> caffeine(n));
      timeCalls(size.row("Exact set batch lookup"), () -> batchLookups(n));
      timeCalls(size.row("Counter update"), () -> ourCounters(n));
      timeCalls(size.row("Counter update") + ": Chronicle Map", () -> chronicleCounters(n));
      goalAgainst("Chronicle Map", size.row("Exact set add"), small ? 4 : 2);
      goalAgainst("Chronicle Map", size.row("Exact set lookup"), small ? 4 : 1.4);
      goalAgainst("Chronicle Map", size.row("Counter update"), small ? 4 : 2);
      goalAgainst("Caffeine", size.row("Expiring set add"), 2);
    }
    timeCalls("Rate limiter", ExactSuite::ourLimiter);
    timeCalls("Rate limiter: Bucket4j", ExactSuite::bucket4j);
    goalAgainst("Bucket4j", "Rate limiter", 2);
    time(new Case("Exact set add while growing", GROWN_KEYS, true, ExactSuite::growth));
    survey(
        RateLimiter.spec(Specimen.SMALL, PERMITS, TTL, PERMITS, Specimen.MAX_KEY_BYTES),
        RateLimiter.spec(Specimen.LARGE, PERMITS, TTL, PERMITS, Long.BYTES),
        Specimen.LARGE / 2);
  }

  private void timeCalls(String name, Callable<Trial> setUp) {
    time(new Case(name, CALLS, false, setUp));
  }

  /**
   * Adds cost more as a set fills. A large one is therefore timed over the whole way, or a faster
   * library would be measured at a fuller stage than a slower one.
   */
  private <K> void timeAdds(String name, Size size, int n, Callable<AnySet<K>> maker) {
    boolean whole = size == Size.OUT_OF_CACHE;
    int calls = whole ? n / 2 : CALLS;
    time(new Case(name, calls, whole, () -> adds(maker.call(), n, calls)));
  }

  private <K> void timeSet(Size size, String type, String peer, int n, Callable<AnySet<K>> maker) {
    timeAdds(size.row(type + " add") + peer, size, n, maker);
    timeCalls(
        size.row(type + " lookup") + peer,
        () -> {
          AnySet<K> set = maker.call();
          fill(set.keys, set.add, n);
          return amongFirst(n, set.keys, set.contains);
        });
  }

  private static String text(long number) {
    return new String(write(number, DIGITS), ISO_8859_1);
  }

  private static byte[] bytes(long number) {
    return write(number, new byte[KEY_BYTES]);
  }

  /** Writes a key with no other garbage, which would push a small table out of the cache. */
  private static byte[] write(long number, byte[] key) {
    long bits = Keys.key(number);
    for (int i = 0; i < KEY_BYTES; i++) {
      key[i] = (byte) (i < PREFIX.length() ? PREFIX.charAt(i) : 'a' + (bits >>> (4 * i) & 15));
    }
    return key;
  }

  private static AnySet<byte[]> ours(SketchSpec<ExactSet> spec) throws IOException {
    ExactSet set = Scratch.mapped(FILE, spec);
    return new AnySet<>(ExactSuite::bytes, set::add, set::contains, () -> Scratch.clear(FILE));
  }

  private static AnySet<String> oursWithText(SketchSpec<ExactSet> spec) throws IOException {
    ExactSet set = Scratch.mapped(FILE, spec);
    return new AnySet<>(ExactSuite::text, set::add, set::contains, () -> Scratch.clear(FILE));
  }

  private static AnySet<byte[]> chronicleSet(int n) throws IOException {
    ChronicleSet<byte[]> set =
        Scratch.closeLater(
            ChronicleSetBuilder.of(byte[].class)
                .constantKeySizeBySample(bytes(0))
                .entries(n)
                .createPersistedTo(Scratch.file(FILE).toFile()));
    return new AnySet<>(ExactSuite::bytes, set::add, set::contains, set::clear);
  }

  private static AnySet<String> caffeine(int n) {
    Cache<String, Boolean> cache =
        Caffeine.newBuilder().initialCapacity(n).expireAfterWrite(TTL).build();
    return new AnySet<>(
        ExactSuite::text,
        key -> cache.asMap().putIfAbsent(key, true) == null,
        key -> cache.getIfPresent(key) != null,
        cache::invalidateAll);
  }

  private static <K> void fill(LongFunction<K> keys, Predicate<K> add, int count) {
    for (int number = 0; number < count; number++) {
      boolean unused = add.test(keys.apply(number));
    }
  }

  /** Times the adds that take a set from half full to full, again and again. */
  private static <K> Trial adds(AnySet<K> set, int n, int calls) {
    return new Calls<K>(set.add, calls) {
      private long next = n;

      @Override
      K nextKey() throws IOException {
        if (next == n) {
          set.clear.run();
          fill(set.keys, set.add, n / 2);
          next = n / 2;
        }
        return set.keys.apply(next++);
      }
    };
  }

  private static <K> Trial amongFirst(int n, LongFunction<K> keys, Predicate<K> call) {
    SplittableRandom random = new SplittableRandom(1);
    return new Calls<K>(call) {
      @Override
      K nextKey() {
        return keys.apply(random.nextInt(n));
      }
    };
  }

  private static Trial batchLookups(int n) throws IOException {
    ExactSet set = Scratch.mapped(ExactSet.spec(n));
    fill(ExactSuite::bytes, set::add, n);
    SplittableRandom random = new SplittableRandom(1);
    KeyBatch batch = new KeyBatch();
    boolean[] answers = new boolean[CALLS];
    return new Trial() {
      @Override
      public void prepare() {
        batch.clear();
        random.ints(CALLS, 0, n).forEach(number -> batch.add(write(number, DIGITS)));
      }

      @Override
      public long run() {
        set.containsEach(batch, answers);
        return answers[0] ? 1 : 0;
      }

      @Override
      public Object subject() {
        return set;
      }
    };
  }

  private static Trial ourCounters(int n) throws IOException {
    CounterMap map = Scratch.mapped(CounterMap.spec(n));
    return updates(n, key -> map.addAndGet(key, 1) > 1);
  }

  private static Trial chronicleCounters(int n) throws IOException {
    ChronicleMap<byte[], LongValue> map =
        Scratch.closeLater(
            ChronicleMap.of(byte[].class, LongValue.class)
                .constantKeySizeBySample(bytes(0))
                .entries(n)
                .createPersistedTo(Scratch.file(FILE).toFile()));
    LongValue count = Values.newNativeReference(LongValue.class);
    return updates(n, key -> map.acquireUsing(key, count).addAtomicValue(1) > 1);
  }

  private static Trial updates(int n, Predicate<byte[]> increment) {
    fill(ExactSuite::bytes, increment, n);
    return amongFirst(n, ExactSuite::bytes, increment);
  }

  private static Trial ourLimiter() throws IOException {
    RateLimiter limiter = Scratch.mapped(RateLimiter.spec(CLIENTS, PERMITS, PERIOD));
    return amongFirst(CLIENTS, ExactSuite::text, limiter::tryAcquire);
  }

  private static Trial bucket4j() {
    Bandwidth limit = Bandwidth.builder().capacity(PERMITS).refillGreedy(PERMITS, PERIOD).build();
    Map<String, Bucket> buckets = new ConcurrentHashMap<>(CLIENTS);
    Function<String, Bucket> create = key -> Bucket.builder().addLimit(limit).build();
    return amongFirst(
        CLIENTS, ExactSuite::text, key -> buckets.computeIfAbsent(key, create).tryConsume(1));
  }

  /** Times each add while a set grows 4,000-fold. The mean includes two readings of the clock. */
  private static Trial growth() {
    Histogram nanos = new Histogram(Duration.ofMinutes(1).toNanos(), 3);
    byte[] keys = new byte[KEY_BYTES * GROWN_KEYS];
    for (int number = 0; number < GROWN_KEYS; number++) {
      System.arraycopy(bytes(number), 0, keys, KEY_BYTES * number, KEY_BYTES);
    }
    return new Trial() {
      @Override
      public void prepare() throws IOException {
        nanos.reset();
        Files.deleteIfExists(Scratch.file(FILE));
      }

      @Override
      public long run() throws IOException {
        try (ExactSet set = SketchFile.at(Scratch.file(FILE)).openOrCreate(ExactSet.spec(1024))) {
          for (int at = 0; at < keys.length; at += KEY_BYTES) {
            long began = System.nanoTime();
            set.add(keys, at, KEY_BYTES);
            nanos.recordValue(System.nanoTime() - began);
          }
          return set.sizeInBytes();
        }
      }

      @Override
      public String facts() {
        return "p50 %d ns, p99.99 %d ns, maximum %d ms"
            .formatted(
                nanos.getValueAtPercentile(50),
                nanos.getValueAtPercentile(99.99),
                nanos.getMaxValue() / 1_000_000);
      }
    };
  }

  /** Makes one call for each of a run's keys, which are made before the clock starts. */
  private abstract static class Calls<K> implements Trial {
    private final Predicate<K> call;
    private final List<K> keys = new ArrayList<>();

    private final int count;

    Calls(Predicate<K> call) {
      this(call, CALLS);
    }

    Calls(Predicate<K> call, int count) {
      this.call = call;
      this.count = count;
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
}
