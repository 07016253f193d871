package io.shmsketch.benchmarks.suites;

import io.shmsketch.benchmarks.peers.AnyFilter;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Size;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.MembershipFilter;
import java.io.IOException;
import java.util.function.LongConsumer;

/**
 * The ways in which any filter is timed. Adds start from an empty filter, and start again if they
 * reach its capacity. Lookups are in a full one, and half of them hit.
 */
abstract class FilterSuite extends Suite {
  /** Makes an empty filter. */
  interface Maker {
    AnyFilter make(int capacity) throws IOException, ReflectiveOperationException;
  }

  final void timeAdds(String name, Size size, Maker maker) {
    time(name, () -> new Updates(size.keys(), maker, false));
  }

  final void timeRemoves(String name, Size size, Maker maker) {
    time(name, () -> new Updates(size.keys(), maker, true));
  }

  /** Times a whole filling as one run, for a filter whose adds cost more as it fills. */
  final void timeFilling(String name, Size size, Maker maker) {
    time(
        new Case(
            name, size.keys(), size == Size.OUT_OF_CACHE, () -> new Filling(size.keys(), maker)));
  }

  final void timeLookups(String name, Size size, Maker maker) {
    time(
        name,
        () -> {
          AnyFilter filter = maker.make(size.keys()).filled(size.keys());
          return Loop.testing(halfHits(size), filter.contains())
              .withFacts(() -> AnyFilter.falsePositives(filter.contains()));
        });
  }

  final void timeBatchLookups(String name, Size size, Maker maker) {
    time(
        name,
        () -> {
          MembershipFilter filter = maker.make(size.keys()).filled(size.keys()).ours();
          boolean[] answers = new boolean[Case.KEYS];
          return Loop.batch(halfHits(size), keys -> filter.mightContainEach(keys, answers))
              .on(filter);
        });
  }

  static Keys halfHits(Size size) {
    return Keys.among(2L * size.keys());
  }

  /** Returns keys that are new to this library's filter, which is emptied whenever it is full. */
  static Keys newKeys(Size size) {
    return Keys.inOrder(size.keys(), () -> Scratch.clear(AnyFilter.FILE));
  }

  /** Returns an empty Bloom filter that fits the cache, for use with {@link #newKeys}. */
  static BloomFilter emptyBloom(double fpp) throws IOException {
    return Scratch.mapped(AnyFilter.FILE, BloomFilter.spec(Size.IN_CACHE.keys(), fpp));
  }

  static BloomFilter fullBloom(double fpp) throws IOException {
    BloomFilter filter = emptyBloom(fpp);
    filter.addAll(Keys.first(Size.IN_CACHE.keys()).toArray());
    return filter;
  }

  /** Empties this library's filter in place, and replaces a peer's. */
  private static AnyFilter emptied(AnyFilter filter, int capacity, Maker maker) throws IOException {
    if (filter.sketch() != null) {
      Scratch.clear(AnyFilter.FILE);
      return filter;
    }
    try {
      return maker.make(capacity);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot make the peer's filter", e);
    }
  }

  /** Adds a filter's keys, or removes them, a run at a time, and then starts again. */
  private static final class Updates implements Trial {
    private final boolean removes;
    private final long[] keys = new long[Case.KEYS];
    private final Keys source;
    private AnyFilter filter;

    Updates(int capacity, Maker maker, boolean removes) throws Exception {
      this.removes = removes;
      this.filter = maker.make(capacity);
      this.source =
          Keys.inOrder(
              capacity,
              () -> filter = removes ? filter.filled(capacity) : emptied(filter, capacity, maker));
    }

    @Override
    public void prepare() throws IOException {
      source.fill(keys);
    }

    @Override
    public long run() {
      LongConsumer operation = removes ? filter.remove() : filter.add();
      for (long key : keys) {
        operation.accept(key);
      }
      return 0;
    }

    @Override
    public Object subject() {
      return filter;
    }
  }

  /** Fills an empty filter in each run. */
  private static final class Filling implements Trial {
    private final int capacity;
    private final Maker maker;
    private AnyFilter filter;

    Filling(int capacity, Maker maker) throws Exception {
      this.capacity = capacity;
      this.maker = maker;
      this.filter = maker.make(capacity);
    }

    @Override
    public void prepare() throws IOException {
      filter = emptied(filter, capacity, maker);
    }

    @Override
    public long run() {
      LongConsumer add = filter.add();
      for (long number = 0, end = capacity; number < end; number++) {
        add.accept(Keys.key(number));
      }
      return 0;
    }

    @Override
    public Object subject() {
      return filter;
    }
  }
}
