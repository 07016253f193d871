package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.kernel.countmin.WindowedCounters;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock.Move;
import java.lang.invoke.VarHandle;
import java.util.Collection;
import java.util.List;
import org.agrona.collections.LongArrayList;

/**
 * A table of sets for each slot of a window's ring, beside a windowed Count-Min. Each slice of time
 * keeps the invariant of {@link CandidateSets} for its own counts. So a key that no live slice
 * holds has at most the sum of their floors, and a report ranks the keys of all of them.
 *
 * <p>Nobody clears a table when its turn comes again. The floors are cells of the window, after the
 * counters, so they return to zero as the counts do. A key has the lap that inserted it as its
 * stamp. One with another stamp is not reported, and weighs nothing, so it is the first to be
 * evicted.
 *
 * <p>A writer that was stopped for a whole lap would take every live key for such a leftover. So an
 * evictor checks that its slice has not expired after it has doomed its victim. If it has not, any
 * add of a later lap comes after the mark, and can rescue the key.
 */
public final class WindowedCandidates extends CandidateSets {
  /** A report on a huge sketch can outlast every slice, so it is not repeated for ever. */
  private static final int MAX_REPORT_ATTEMPTS = 3;

  private final WindowedCounters counters;
  private final Window window;

  public WindowedCandidates(long base, long sets, int maxKeyBytes, WindowedCounters counters) {
    super(counters.window().memory(), base, sets, maxKeyBytes);
    this.counters = counters;
    this.window = counters.window();
  }

  /** Counts a key and offers it, starting from an epoch that the caller has read. */
  public void add(KeyView key, long weight, long epoch) {
    long hash = key.hash();
    // The add ends with a volatile read of the epoch, which puts the reads below after it.
    long counted = counters.add(hash, weight, epoch);
    long set = setOf(hash, counted);
    long matches = matchHints(set, hash, counted);
    if (matches == 0 || !isLive(set, matches, hash, counted)) {
      offer(key, counted);
    }
  }

  /** Loads the sets of a group's keys, and their counters. */
  public void prefetch(HashGroup group, long epoch) {
    counters.prefetchForAdds(group, epoch);
    prefetchSets(group, epoch);
  }

  /** Returns the share of the slots that hold a key, in the fullest live slice. */
  public double fill() {
    double fullest = 0;
    for (long epoch : window.liveEpochs(window.forQuery())) {
      fullest = Math.max(fullest, fill(epoch));
    }
    return fullest;
  }

  /** Adds the slices of another sketch of the same shape. */
  public void merge(WindowedCandidates source, List<Move> moves, KeyHasher hasher) {
    for (Move move : moves) {
      for (long cell = 0; cell < counters.grid().cells(); cell++) {
        counters.addInSlice(cell, move.to(), source.counters.countInSlice(cell, move.from()));
      }
      mergeSets(source, move.from(), move.to(), hasher);
}
window.endAmendment();
  }

  /**
   * As {@link CandidateReport#of}. If the window moves meanwhile, writers may reuse part of the
   * oldest slice, which would spoil the lower bounds. The report is then made again, and as a last
   * resort it claims only upper bounds.
   */
  public Ranking.Result report(KeyHasher hasher, int most, double share, boolean keysLost) {
    for (int attempt = 0; attempt < MAX_REPORT_ATTEMPTS && !keysLost; attempt++) {
      long epoch = window.forQuery();
      Ranking.Result result = CandidateReport.of(new Live(epoch), hasher, most, share, false);
      if (result.total() == Long.MAX_VALUE) { // A counter lost count, so the threshold is unknown.
        break;
      }
      if (!window.movedFrom(epoch)) {
        return result;
      }
    }
    return CandidateReport.of(new Live(window.forQuery()), hasher, most, share, true);
  }

  @Override
  long estimate(long hash, long epoch) {
    return counters.estimateInSlice(hash, epoch);
  }

  @Override
  long estimateInOrder(long hash, long epoch) {
    var unused =
        window.recorded(); // This volatile read keeps the plain ones after earlier atomics.
    return counters.estimateInSlice(hash, epoch);
  }

  @Override
  long floor(long number, long epoch) {
    return counters.countInSlice(floorCell(number), epoch);
  }

  @Override
  void raiseFloor(long number, long epoch, long floor) {
    window.combine(floorCell(number), epoch, Math::max, Math.min(floor, Window.MAX_CONTENT));
  }

  @Override
  void addToFloor(long number, long epoch, long weight) {
    counters.addInSlice(floorCell(number), epoch, weight);
  }

  @Override
  boolean hasExpired(long epoch) {
    return window.movedFrom(epoch) && window.hasExpired(epoch);
  }

  @Override
  boolean isCurrent(long slot, long control, long epoch) {
    return slots.hasStamp(slot, control, Window.lapOf(epoch));
  }

  private long floorCell(long number) {
    return counters.grid().cells() + number;
  }

  /** The slices that are live at one epoch, taken together. */
  private final class Live implements CandidateReport.Source {
    private final long now;
    private final long[] epochs;

    Live(long now) {
      this.now = now;
      this.epochs = window.liveEpochs(now);
    }

    @Override
    public Grid grid() {
      return counters.grid();
    }

    @Override
    public long total() {
      return counters.total(now);
    }

    @Override
    public long sets() {
      return sets;
    }

    @Override
    public long counter(long cell) {
      long count = WindowedCounters.count(window, cell, now);
      return count == Long.MAX_VALUE ? Window.MAX_CONTENT : count;
    }

    @Override
    public long estimate(long hash) {
      VarHandle.acquireFence();
      return counters.estimateAt(hash, now);
    }

    @Override
    public boolean mayExceed(long hash, long count) {
      return WindowedCounters.count(window, grid().cellOf(hash, 0), now) > count
          && counters.estimateAt(hash, now) > count;
    }

    @Override
    public void collectKeys(long set, Collection<byte[]> keys) {
      for (long epoch : epochs) {
        WindowedCandidates.this.collectKeys(set, epoch, keys);
      }
    }

    @Override
    public void collectHashes(long set, LongArrayList hashes) {
      for (long epoch : epochs) {
        WindowedCandidates.this.collectHashes(set, epoch, hashes);
      }
    }

    @Override
    public long floor(long set) {
      return WindowedCounters.count(window, floorCell(set), now);
    }
  }
}
