package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.CounterWords;
import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.kernel.countmin.Counters;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.util.Collection;
import org.agrona.collections.LongArrayList;

/** One table of sets beside a Count-Min that never forgets. A set's first word is its floor. */
public final class Candidates extends CandidateSets {
  private static final long EPOCH = 0;

  private final Counters counters;

  public Candidates(Memory memory, long base, long sets, int maxKeyBytes, Counters counters) {
    super(memory, base, sets, maxKeyBytes);
    this.counters = counters;
  }

  public Counters counters() {
    return counters;
  }

  /**
   * Counts a key, and returns whether it needs no {@link #offer}. This is the path that nearly
   * every add takes. The hint comes first, so that a mispredicted branch need not wait for the
   * atomics. The caller has prefetched the counters.
   */
  public boolean count(long hash, long weight) {
    long set = setOf(hash, EPOCH);
    long matches = matchHints(set, hash, EPOCH);
    counters.addPrefetched(hash, weight);
    if (matches != 0) {
      return isLive(set, matches, hash, EPOCH);
    }
    // The fetch-adds' own results would not do: two racers could each see only their own weight.
    // The floor's volatile read puts the estimate after them.
    long floor = memory.getVolatile(set);
    return counters.estimate(hash) <= floor;
  }

  /** Loads the sets of a group's keys, and their counters. */
  public void prefetch(HashGroup group) {
    counters.prefetch(group);
    prefetchSets(group, EPOCH);
  }

  /** Restores the invariant for a key whose {@link #count} returned false. */
  public void offer(KeyView key) {
    offer(key, EPOCH);
  }

  /** Returns the share of the slots that hold a key. */
  public double fill() {
    return fill(EPOCH);
  }

  /** Adds another sketch of the same shape. */
  public void merge(Candidates source, KeyHasher hasher) {
    counters.merge(source.counters);
    mergeSets(source, EPOCH, EPOCH, hasher);
  }

  /** See {@link CandidateReport#of}. */
  public Ranking.Result report(KeyHasher hasher, int most, double share, boolean keysLost) {
    return CandidateReport.of(new Whole(), hasher, most, share, keysLost);
  }

  @Override
  long estimate(long hash, long epoch) {
    return counters.estimate(hash);
  }

  @Override
  long estimateInOrder(long hash, long epoch) {
    return counters.estimateInOrder(hash);
  }

  @Override
  long floor(long number, long epoch) {
    return Counts.clamp(memory.getVolatile(setAt(number, EPOCH)));
  }

  @Override
  void raiseFloor(long number, long epoch, long floor) {
    long set = setAt(number, EPOCH);
    long seen = memory.getVolatile(set);
    while (seen < floor && !memory.compareAndSet(set, seen, floor)) {
      seen = memory.getVolatile(set);
    }
  }

  @Override
  void addToFloor(long number, long epoch, long weight) {
    CounterWords.addSaturating(memory, setAt(number, EPOCH), weight);
  }

  @Override
  boolean hasExpired(long epoch) {
    return false;
  }

  @Override
  boolean isCurrent(long slot, long control, long epoch) {
    return true;
  }

  private final class Whole implements CandidateReport.Source {
    @Override
    public Grid grid() {
      return counters.grid();
    }

    @Override
    public long total() {
      return counters.total();
    }

    @Override
    public long sets() {
      return sets;
    }

    @Override
    public long counter(long cell) {
      return counters.counter(cell);
    }

    @Override
    public long estimate(long hash) {
      return counters.estimateInOrder(hash);
    }

    @Override
    public boolean mayExceed(long hash, long count) {
      return counters.counter(counters.grid().cellOf(hash, 0)) > count
          && counters.estimate(hash) > count;
    }

    @Override
    public void collectKeys(long set, Collection<byte[]> keys) {
      Candidates.this.collectKeys(set, EPOCH, keys);
    }

    @Override
    public void collectHashes(long set, LongArrayList hashes) {
      Candidates.this.collectHashes(set, EPOCH, hashes);
    }

    @Override
    public long floor(long set) {
      return Candidates.this.floor(set, EPOCH);
    }
  }
}
