package io.shmsketch.benchmarks;

import com.google.common.hash.Funnels;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.fastfilter.Filter;
import org.fastfilter.bloom.BlockedBloom;
import org.fastfilter.bloom.count.CountingBloom;
import org.fastfilter.cuckoo.Cuckoo16;
import org.jspecify.annotations.Nullable;

/** Filters at 1% false positives (cuckoo: 0.012%). Adds start from empty; half the lookups hit. */
final class FilterCases {
  static final double FPP = 0.01;

  private static final String FILE = "filter";
  private static final int PROBES = 4_000_000;

  /** An empty filter of any library. Only this library's has a {@code sketch}. */
  private record Subject(
      LongConsumer add,
      LongPredicate contains,
      LongConsumer remove,
      long bits,
      @Nullable MembershipFilter sketch) {
    Subject(LongConsumer add, LongPredicate contains, long bits) {
      this(add, contains, key -> {}, bits, null);
    }

    MembershipFilter ours() {
      return Objects.requireNonNull(sketch);
    }

    Subject filled(int count) {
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

    String facts(int count) {
      long positives = LongStream.range(-PROBES, 0).map(Keys::key).filter(contains).count();
      return String.format(
          Locale.ROOT,
          "%.3f%% false positives, %.1f bits per key",
          100.0 * positives / PROBES,
          (double) bits / count);
    }
  }

  private interface Maker {
    Subject make(int capacity) throws Exception;
  }

  private final List<Case> cases = new ArrayList<>();

  private FilterCases() {}

  static List<Case> all() {
    FilterCases all = new FilterCases();
    for (int size : new int[] {Keys.SMALL, Keys.LARGE}) {
      all.bloom(size);
      all.addAndLookup(
          "Counting Bloom", size, "", n -> removable(CountingBloomFilter.spec(n, FPP)));
      all.addAndLookup(
          "Counting Bloom", size, "FastFilter", n -> fastFilter(CountingBloom.class, n, 9.6, 7));
      all.remove(size, "", n -> removable(CountingBloomFilter.spec(n, FPP)));
      all.remove(size, "FastFilter", n -> fastFilter(CountingBloom.class, n, 9.6, 7));
      all.batchLookup("Counting Bloom", size, n -> removable(CountingBloomFilter.spec(n, FPP)));
      all.batchLookup("Cuckoo", size, n -> removable(CuckooFilter.spec(n)));
      all.cuckoo(size, "", n -> removable(CuckooFilter.spec(n)));
      all.cuckoo(size, "FastFilter", FilterCases::cuckoo16);
    }
    return all.cases;
  }

  private void bloom(int size) {
    addAndLookup("Bloom", size, "", FilterCases::ours);
    addAndLookup("Bloom", size, "FastFilter", n -> fastFilter(BlockedBloom.class, n, 11));
    addAndLookup("Bloom", size, "Guava", FilterCases::guava);
    addAndLookup("Bloom", size, "Spark", FilterCases::spark);
    addAndLookup("Bloom", size, "DataSketches", FilterCases::dataSketches);
    cases.add(
        Case.of(
            name("Bloom batch add", size, ""),
            () ->
                Loop.batch(
                    Keys.inOrder(size, () -> Scratch.clear(FILE)), ours(size).ours()::addAll)));
    batchLookup("Bloom", size, FilterCases::ours);
  }

  private void batchLookup(String family, int size, Maker maker) {
    cases.add(
        Case.of(
            name(family + " batch lookup", size, ""),
            () -> {
              MembershipFilter filter = maker.make(size).filled(size).ours();
              boolean[] answers = new boolean[Case.KEYS];
              return Loop.batch(
                  Keys.among(2L * size), keys -> filter.mightContainEach(keys, answers));
            }));
  }

  private void addAndLookup(String family, int size, String peer, Maker maker) {
    cases.add(Case.of(name(family + " add", size, peer), () -> new Refilled(size, maker, false)));
    lookup(family, size, peer, maker);
  }

  private void lookup(String family, int size, String peer, Maker maker) {
    cases.add(
        Case.of(
            name(family + " lookup", size, peer),
            () -> {
              Subject subject = maker.make(size).filled(size);
              return Loop.testing(Keys.among(2L * size), subject.contains)
                  .with(() -> subject.facts(size));
            }));
  }

  private void remove(int size, String peer, Maker maker) {
    cases.add(
        Case.of(name("Counting Bloom remove", size, peer), () -> new Refilled(size, maker, true)));
  }

  /** An add costs more as the table fills, so one run is a whole filling to 95%. */
  private void cuckoo(int size, String peer, Maker maker) {
    lookup("Cuckoo", size, peer, maker);
    cases.add(
        new Case(
            name("Cuckoo add", size, peer),
            size,
            size == Keys.LARGE,
            () ->
                new Refilled(size, maker, false) {
                  @Override
                  public void prepare() throws IOException {
                    restart();
                  }

                  @Override
                  public long run() {
                    LongConsumer add = subject.add;
                    for (long number = 0; number < size; number++) {
                      add.accept(Keys.key(number));
                    }
                    return 0;
                  }
                }));
  }

  /** Adds a filter's keys, or removes them, and then starts again. */
  private static class Refilled implements Case.Trial {
    private final int size;
    private final Maker maker;
    private final boolean removes;
    private final long[] keys = new long[Case.KEYS];
    private final Keys source;
    Subject subject;

    Refilled(int size, Maker maker, boolean removes) throws Exception {
      this.size = size;
      this.maker = maker;
      this.removes = removes;
      this.subject = maker.make(size);
      this.source = Keys.inOrder(size, this::restart);
    }

    final void restart() throws IOException {
      if (removes) {
        subject.filled(size);
      } else if (subject.sketch != null) {
        Scratch.clear(FILE);
      } else {
        try {
          subject = maker.make(size);
        } catch (Exception e) {
          throw new IOException(e);
        }
      }
    }

    @Override
    public void prepare() throws IOException {
      source.fill(keys);
    }

    @Override
    public long run() {
      LongConsumer operation = removes ? subject.remove : subject.add;
      for (long key : keys) {
        operation.accept(key);
      }
      return 0;
    }
  }

  static String name(String operation, int size, String peer) {
    return operation + ", " + Keys.size(size) + (peer.isEmpty() ? "" : ": " + peer);
  }

  private static Subject ours(int capacity) throws IOException {
    BloomFilter filter = Scratch.mapped(FILE, BloomFilter.spec(capacity, FPP));
    return new Subject(
        filter::add, filter::mightContain, key -> {}, Byte.SIZE * filter.sizeInBytes(), filter);
  }

  private static Subject removable(SketchSpec<? extends RemovableFilter> spec) throws IOException {
    RemovableFilter filter = Scratch.mapped(FILE, spec);
    return new Subject(
        filter::add,
        filter::mightContain,
        filter::remove,
        Byte.SIZE * filter.sizeInBytes(),
        filter);
  }

  /** FastFilter's public factories build only full filters. */
  private static Subject fastFilter(Class<? extends Filter> type, Object... arguments)
      throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    Filter filter = (Filter) constructor.newInstance(arguments);
    return new Subject(filter::add, filter::mayContain, filter::remove, filter.getBitCount(), null);
  }

  private static Subject cuckoo16(int capacity) {
    Cuckoo16 filter = new Cuckoo16((int) (capacity / 0.95));
    return new Subject(
        key -> {
          try {
            filter.insert(key);
          } catch (IllegalStateException full) {
            // It gives up on a few keys near 95%. That only makes it faster.
          }
        },
        filter::mayContain,
        filter.getBitCount());
  }

  private static Subject guava(int capacity) {
    var filter = com.google.common.hash.BloomFilter.create(Funnels.longFunnel(), capacity, FPP);
    return new Subject(filter::put, filter::mightContain, Byte.SIZE * filter.serializedSize());
  }

  private static Subject spark(int capacity) {
    var filter = org.apache.spark.util.sketch.BloomFilter.create(capacity, FPP);
    return new Subject(filter::putLong, filter::mightContainLong, filter.bitSize());
  }

  private static Subject dataSketches(int capacity) throws ReflectiveOperationException {
    DataSketches.Operations filter = DataSketches.bloom(capacity, FPP);
    LongUnaryOperator query = filter.query();
    return new Subject(filter.add(), key -> query.applyAsLong(key) != 0, filter.bits());
  }
}
