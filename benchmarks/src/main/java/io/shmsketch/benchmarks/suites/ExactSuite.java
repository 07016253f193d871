package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.suites.TableCalls.CALLS;
import static io.shmsketch.benchmarks.suites.TableCalls.amongFirst;
import static io.shmsketch.benchmarks.suites.TableCalls.fill;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.github.bucket4j.Bandwidth;
import io.github.bucket4j.Bucket;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.IoAction;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.exact.Value;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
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

/**
 * The exact tables beside Chronicle Map, Caffeine and Bucket4j. Keys have 24 bytes, and values 64.
 * Keys are arrays beside Chronicle Map and strings beside the others, as suits each peer, and are
 * made afresh for each run as a request's would be. Whatever reads a clock reads the system's.
 */
final class ExactSuite extends Suite {
  private static final Duration TTL = Duration.ofHours(1);
  private static final int CLIENTS = 100_000;
  private static final int PERMITS = 100;
  private static final Duration PERIOD = Duration.ofSeconds(1);
  private static final byte[] VALUE = new byte[64];
  private static final String FILE = "table";

  /**
   * A set of ours or of a peer.
   *
   * @param clear empties it and keeps its space
   */
  private record AnySet<K>(
      LongFunction<K> keys, Predicate<K> add, Predicate<K> contains, IoAction clear) {}

  /** A map of ours or of a peer. A get copies the value to a place that is reused. */
  private record AnyMap(Predicate<byte[]> put, Predicate<byte[]> get) {}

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
      timeMap(size, "", n, () -> ourMap(n));
      timeMap(size, ": Chronicle Map", n, () -> chronicleMap(n));
      String get = size.row("Exact map get");
      timeCalls(get + ": floor", () -> bareGets(n));
      goalAgainst("Chronicle Map", get, small ? 4 : 1.6);
      goalAgainst("Chronicle Map", size.row("Exact map put"), small ? 4 : 1.6);
      goal(new Goal(get, get + ": Chronicle Map", 1 / 1.3, true));
      goalAgainst("Chronicle Map", size.row("Exact set add"), small ? 4 : 2);
      goalAgainst("Chronicle Map", size.row("Exact set lookup"), small ? 4 : 1.4);
      goalAgainst("Chronicle Map", size.row("Counter update"), small ? 4 : 2);
      goalAgainst("Caffeine", size.row("Expiring set add"), 2);
    }
    timeCalls("Rate limiter", ExactSuite::ourLimiter);
    timeCalls("Rate limiter: Bucket4j", ExactSuite::bucket4j);
    goalAgainst("Bucket4j", "Rate limiter", 2);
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

  /** A put replaces the value of a key that is held. */
  private void timeMap(Size size, String peer, int n, Callable<AnyMap> maker) {
    timeCalls(size.row("Exact map put") + peer, () -> updates(n, maker.call().put));
    timeCalls(
        size.row("Exact map get") + peer,
        () -> {
          AnyMap map = maker.call();
          fill(TableCalls::bytes, map.put, n);
          return amongFirst(n, TableCalls::bytes, map.get);
        });
  }

  /**
   * A capacity is for values of 32 bytes, so it takes more to fit these, as the peer's size does.
   */
  private static AnyMap ourMap(int n) throws IOException {
    ExactMap map = Scratch.mapped(ExactMap.spec(n * 3L / 2));
    Value value = new Value();
    return new AnyMap(
        key -> {
          map.put(key, VALUE);
          return true;
        },
        key -> map.get(key, value));
  }

  /** Copies a key and its value from where the hash says, as if a full table had no collisions. */
  private static Trial bareGets(int n) throws IOException {
    byte[] entry = new byte[Long.BYTES + TableCalls.KEY_BYTES + VALUE.length];
    ByteBuffer table = Floor.mapped(n * entry.length);
    return amongFirst(
        n,
        TableCalls::bytes,
        key -> {
          long slot = ((Floor.XXH3.hashBytesToLong(key) >>> Integer.SIZE) * n) >>> Integer.SIZE;
          table.get((int) slot * entry.length, entry);
          VarHandle.acquireFence();
          return Arrays.equals(entry, Long.BYTES, Long.BYTES + key.length, key, 0, key.length);
        });
  }

  private static AnyMap chronicleMap(int n) throws IOException {
    ChronicleMap<byte[], byte[]> map =
        Scratch.closeLater(
            ChronicleMap.of(byte[].class, byte[].class)
                .constantKeySizeBySample(TableCalls.bytes(0))
                .constantValueSizeBySample(VALUE)
                .putReturnsNull(true)
                .entries(n)
                .createPersistedTo(Scratch.file(FILE).toFile()));
    byte[] value = new byte[VALUE.length];
    return new AnyMap(key -> map.put(key, VALUE) == null, key -> map.getUsing(key, value) != null);
  }

  private static AnySet<byte[]> ours(SketchSpec<ExactSet> spec) throws IOException {
    ExactSet set = Scratch.mapped(FILE, spec);
    return new AnySet<>(TableCalls::bytes, set::add, set::contains, () -> Scratch.clear(FILE));
  }

  private static AnySet<String> oursWithText(SketchSpec<ExactSet> spec) throws IOException {
    ExactSet set = Scratch.mapped(FILE, spec);
    return new AnySet<>(TableCalls::text, set::add, set::contains, () -> Scratch.clear(FILE));
  }

  private static AnySet<byte[]> chronicleSet(int n) throws IOException {
    ChronicleSet<byte[]> set =
        Scratch.closeLater(
            ChronicleSetBuilder.of(byte[].class)
                .constantKeySizeBySample(TableCalls.bytes(0))
                .entries(n)
                .createPersistedTo(Scratch.file(FILE).toFile()));
    return new AnySet<>(TableCalls::bytes, set::add, set::contains, set::clear);
  }

  private static AnySet<String> caffeine(int n) {
    Cache<String, Boolean> cache =
        Caffeine.newBuilder().initialCapacity(n).expireAfterWrite(TTL).build();
    return new AnySet<>(
        TableCalls::text,
        key -> cache.asMap().putIfAbsent(key, true) == null,
        key -> cache.getIfPresent(key) != null,
        cache::invalidateAll);
  }

  /** Times the adds that take a set from half full to full, again and again. */
  private static <K> Trial adds(AnySet<K> set, int n, int calls) {
    return new TableCalls<K>(set.add, calls) {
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

  private static Trial batchLookups(int n) throws IOException {
    ExactSet set = Scratch.mapped(ExactSet.spec(n));
    fill(TableCalls::bytes, set::add, n);
    SplittableRandom random = new SplittableRandom(1);
    KeyBatch batch = new KeyBatch();
    boolean[] answers = new boolean[CALLS];
    return new Trial() {
      @Override
      public void prepare() {
        batch.clear();
        random.ints(CALLS, 0, n).forEach(number -> batch.add(TableCalls.reusedBytes(number)));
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
                .constantKeySizeBySample(TableCalls.bytes(0))
                .entries(n)
                .createPersistedTo(Scratch.file(FILE).toFile()));
    LongValue count = Values.newNativeReference(LongValue.class);
    return updates(n, key -> map.acquireUsing(key, count).addAtomicValue(1) > 1);
  }

  private static Trial updates(int n, Predicate<byte[]> update) {
    fill(TableCalls::bytes, update, n);
    return amongFirst(n, TableCalls::bytes, update);
  }

  private static Trial ourLimiter() throws IOException {
    RateLimiter limiter = Scratch.mapped(RateLimiter.spec(CLIENTS, PERMITS, PERIOD));
    return amongFirst(CLIENTS, TableCalls::text, limiter::tryAcquire);
  }

  private static Trial bucket4j() {
    Bandwidth limit = Bandwidth.builder().capacity(PERMITS).refillGreedy(PERMITS, PERIOD).build();
    Map<String, Bucket> buckets = new ConcurrentHashMap<>(CLIENTS);
    Function<String, Bucket> create = key -> Bucket.builder().addLimit(limit).build();
    return amongFirst(
        CLIENTS, TableCalls::text, key -> buckets.computeIfAbsent(key, create).tryConsume(1));
  }
}
