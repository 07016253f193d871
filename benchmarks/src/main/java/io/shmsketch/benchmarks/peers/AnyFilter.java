package io.shmsketch.benchmarks.peers;

import com.google.common.hash.Funnels;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.MembershipFilter;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.fastfilter.Filter;
import org.fastfilter.cuckoo.Cuckoo16;
import org.jspecify.annotations.Nullable;

/**
 * A filter of any library, as the operations that are timed. Each factory returns an empty one.
 * Ours are called through their own classes, as a store returns them.
 *
 * @param remove does nothing if the filter cannot remove
 * @param sketch the filter itself if it is this library's, which is then in the file {@link #FILE}
 */
public record AnyFilter(
    LongConsumer add,
    LongPredicate contains,
    LongConsumer remove,
    @Nullable MembershipFilter sketch) {
  /** The name, in {@link Scratch}, of this library's filter. */
  public static final String FILE = "filter";

  private static final int PROBES = 1_000_000;

  AnyFilter(LongConsumer add, LongPredicate contains) {
    this(add, contains, key -> {}, null);
  }

  public static AnyFilter bloom(SketchSpec<BloomFilter> spec) throws IOException {
    BloomFilter filter = Scratch.mapped(FILE, spec);
    return new AnyFilter(filter::add, filter::mightContain, key -> {}, filter);
  }

  public static AnyFilter counting(SketchSpec<CountingBloomFilter> spec) throws IOException {
    CountingBloomFilter filter = Scratch.mapped(FILE, spec);
    return new AnyFilter(filter::add, filter::mightContain, filter::remove, filter);
  }

  public static AnyFilter cuckoo(SketchSpec<CuckooFilter> spec) throws IOException {
    CuckooFilter filter = Scratch.mapped(FILE, spec);
    return new AnyFilter(filter::add, filter::mightContain, filter::remove, filter);
  }

  /** Calls the constructor, since FastFilter's public factories build only full filters. */
  public static AnyFilter fastFilter(Class<? extends Filter> type, Object... arguments)
      throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    Filter filter = (Filter) constructor.newInstance(arguments);
    return new AnyFilter(filter::add, filter::mayContain, filter::remove, null);
  }

  public static AnyFilter fastFilterCuckoo(int capacity) {
    Cuckoo16 filter = new Cuckoo16((int) (capacity / 0.95));
    return new AnyFilter(
        key -> {
          try {
            filter.insert(key);
          } catch (IllegalStateException full) {
            // It gives up on a few keys near 95%. That only makes it faster.
          }
        },
        filter::mayContain);
  }

  public static AnyFilter guava(int capacity) {
    var filter =
        com.google.common.hash.BloomFilter.create(Funnels.longFunnel(), capacity, Settings.FPP);
    return new AnyFilter(filter::put, filter::mightContain);
  }

  public static AnyFilter dataSketches(int capacity) {
    var filter = BloomFilterBuilder.createByAccuracy(capacity, Settings.FPP, 1);
    return new AnyFilter(filter::update, filter::query);
  }

  public MembershipFilter ours() {
    return Objects.requireNonNull(sketch);
  }

  /** Adds the first {@code count} keys, and returns this filter. */
  public AnyFilter filled(int count) {
    long[] keys = new long[Case.KEYS];
    for (long first = 0; first < count; first += keys.length) {
      long from = first;
      Arrays.setAll(keys, i -> Keys.key(from + i));
      if (sketch != null) {
        sketch.addAll(keys);
      } else {
        Arrays.stream(keys).forEach(add);
      }
    }
    return this;
  }

  /** Measures how often a filter claims to hold keys that no case adds. */
  public static String falsePositives(LongPredicate contains) {
    long positives = LongStream.range(-PROBES, 0).map(Keys::key).filter(contains).count();
    return Report.number(100.0 * positives / PROBES) + "% false positives";
  }
}
