package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.counting.Counts;
import io.shmsketch.internal.counting.HeldKey;
import io.shmsketch.internal.counting.Ranking;
import io.shmsketch.internal.kernel.countmin.Grid;
import io.shmsketch.internal.key.KeyHasher;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.collections.Long2ObjectHashMap;
import org.agrona.collections.LongArrayList;
import org.agrona.collections.LongHashSet;

/**
 * Ranks the keys of {@link CandidateSets}, and works out a lower bound for each key that it lists.
 *
 * <p>The usual Count-Min error bound holds for a key chosen in advance. It does not hold for the
 * keys of a report, which are chosen for their high estimates: among millions of rare keys, a few
 * share all their counters with heavy ones. So the bound here starts from what else can be in one
 * of the key's counters:
 *
 * <ul>
 *   <li>Other keys that are held. Their hashes say which they are, and their estimates bound them.
 *   <li>Keys that are not held. Each weighs at most the floor, so a Chernoff bound limits their sum
 *       in every counter at once, whichever keys are then chosen. This is called the noise.
 * </ul>
 *
 * <p>What remains of the counter is the key's own, and the best row counts. While the floor is zero
 * every key is held, so there is no noise and the bound is certain.
 */
final class CandidateReport {
  /** The chance that the noise in any counter is above its bound. */
  private static final double FAILURE_PROBABILITY = 1.0 / 256;

  private static final int BISECTIONS = 64;

  /** What a report reads. For a sliding window, each answer covers all of its live slices. */
  interface Source {
    Grid grid();

    long total();

    long sets();

    /** Returns a count that the counter with this number has at least. */
    long counter(long cell);

    /** Returns a count that a key has at most, read after all earlier reads. */
    long estimate(long hash);

    /**
     * Returns whether a key's estimate is above a count. One counter mostly shows that it is not.
     */
    boolean mayExceed(long hash, long count);

    void collectKeys(long set, Collection<byte[]> keys);

    /** Adds the hashes of a set's keys. One may come several times. */
    void collectHashes(long set, LongArrayList hashes);

    /** Returns the most that a key of a set can have if an earlier scan did not find it. */
    long floor(long set);
  }

  /** One counter of a listed key, less the estimates of the other held keys that share it. */
  private static final class Share {
    final long hash;
    long remainder;

    Share(long hash, long counter) {
      this.hash = hash;
      this.remainder = counter;
    }
  }

  private final Source source;
  private final Grid grid;
  private final KeyHasher hasher;
  private final Long2ObjectHashMap<List<Share>> sharesByCell = new Long2ObjectHashMap<>();

  /** Marks the low bits of those cells. Few keys have such a cell, and this is far quicker. */
  private final boolean[] mayBeShared = new boolean[1 << 14];

  private final LongArrayList inSet = new LongArrayList();

  private CandidateReport(Source source, KeyHasher hasher) {
    this.source = source;
    this.grid = source.grid();
    this.hasher = hasher;
  }

  /**
   * Reports the {@code most} highest keys whose estimate is above a share of the total.
   *
   * @param keysLost whether keys may be missing whatever the floors say, as after a machine crash
   */
  static Ranking.Result of(
      Source source, KeyHasher hasher, int most, double share, boolean keysLost) {
    return new CandidateReport(source, hasher).rank(most, share, keysLost);
  }

  /** Under running writers, whatever is subtracted from a counter is read after that counter. */
  private Ranking.Result rank(int most, double share, boolean keysLost) {
    long before = share == 0 ? 0 : source.total(); // A total takes a pass over a whole row.
    Ranking ranking = new Ranking(most, (long) (share * (double) before));
    List<byte[]> keys = new ArrayList<>();
    LongHashSet hashes = new LongHashSet();
    for (long set = 0; set < source.sets(); set++, keys.clear(), hashes.clear()) {
      if (mayExceed(set, ranking.highestPassedOver())) {
        source.collectKeys(set, keys);
      }
      for (byte[] key : keys) {
        long hash = hasher.hashStored(key);
        if (hashes.add(hash)) { // Several slices may hold a key, and racers can insert it twice.
          ranking.offer(new HeldKey(key, 0, source.estimate(hash)));
        }
      }
    }
    List<HeldKey> picked = ranking.picked();
    if (keysLost) {
      return ranking.result(picked, share == 0 ? source.total() : before, Long.MAX_VALUE);
    }
    List<List<Share>> shares = picked.stream().map(this::readShares).toList();
    VarHandle.acquireFence();
    for (long set = 0; set < source.sets() && !picked.isEmpty(); set++) {
      readHashes(set);
      for (int i = 0; i < inSet.size(); i++) {
        subtractFromOthers(inSet.getLong(i), i);
      }
    }
    VarHandle.acquireFence();
    long floor = LongStream.range(0, source.sets()).map(source::floor).max().orElseThrow();
    long total = source.total();
    long noise = noise(grid, total, floor);
    List<HeldKey> bounded = new ArrayList<>();
    for (int i = 0; i < picked.size(); i++) {
      HeldKey held = picked.get(i);
      long best = shares.get(i).stream().mapToLong(own -> own.remainder).max().orElseThrow();
      long lower = Math.min(held.upper(), Math.max(0, best - noise));
      bounded.add(new HeldKey(held.key(), lower, held.upper()));
    }
    return ranking.result(bounded, share == 0 ? total : before, floor);
  }

  /** Most sets of a large sketch have no key of interest, and their keys need not be read. */
  private boolean mayExceed(long set, long count) {
    readHashes(set);
    boolean may = false;
    for (int i = 0; i < inSet.size(); i++) {
      may |= source.mayExceed(inSet.getLong(i), count);
    }
    return may;
  }

  private void readHashes(long set) {
    inSet.clear();
    source.collectHashes(set, inSet);
  }

  private List<Share> readShares(HeldKey held) {
    long hash = hasher.hashStored(held.key());
    List<Share> shares = new ArrayList<>();
    for (int row = 0; row < grid.depth(); row++) {
      long cell = grid.cellOf(hash, row);
      Share share = new Share(hash, source.counter(cell));
      sharesByCell.computeIfAbsent(cell, (long unused) -> new ArrayList<>(1)).add(share);
      mayBeShared[(int) cell & (mayBeShared.length - 1)] = true;
      shares.add(share);
    }
    return shares;
  }

  private void subtractFromOthers(long hash, int indexInSet) {
    for (int row = 0; row < grid.depth(); row++) {
      long cell = grid.cellOf(hash, row);
      List<Share> shares =
          mayBeShared[(int) cell & (mayBeShared.length - 1)] ? sharesByCell.get(cell) : null;
      if (shares != null && inSet.indexOf(hash) == indexInSet) {
        for (Share share : shares) {
          if (share.hash != hash) {
            share.remainder = Math.max(0, share.remainder - source.estimate(hash));
          }
        }
      }
    }
  }

  /**
   * Bounds what keys of at most {@code floor} each have put into any one counter. In units of the
   * floor, a sum with mean m reaches x with probability at most exp(x - m - x ln(x / m)).
   */
  private static long noise(Grid grid, long total, long floor) {
    if (floor == 0 || total == 0) {
      return 0;
    }
    double mean = (double) total / (double) grid.width() / (double) floor;
    double exponent = Math.log((double) grid.cells() / FAILURE_PROBABILITY);
    double low = mean;
    double high = Math.max(Math.E * Math.E * mean, exponent);
    for (int step = 0; step < BISECTIONS; step++) {
      double x = (low + high) / 2;
      if (x * Math.log(x / mean) - x + mean < exponent) {
        low = x;
      } else {
        high = x;
      }
    }
    return Counts.share(high, floor);
  }
}
