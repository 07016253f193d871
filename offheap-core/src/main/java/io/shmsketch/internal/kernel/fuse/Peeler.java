package io.shmsketch.internal.kernel.fuse;

import io.shmsketch.internal.key.Hashes;
import java.util.Arrays;
import java.util.function.DoubleConsumer;

/**
 * Finds the cells of a fuse filter, a shard at a time.
 *
 * <p>A cell that only one key uses can be given whatever value that key needs, once the key's other
 * two cells are known. So the key is set aside, or <em>peeled</em>, which may leave another key
 * alone in a cell. If every key can be peeled, the cells are filled in the opposite order. If not,
 * another multiplier gives the keys other cells. The result does not depend on the order in which
 * the keys were added.
 */
public final class Peeler {
  private static final int ATTEMPTS = 4;

  private final FuseShape shape;
  private final FuseCells places;
  private final long[] hashes;

  /** For each cell, the XOR of the hashes that use it. Filling turns these into the values. */
  private final long[] cells;

  /** For each cell, how many keys use it. */
  private final int[] users;

  /** The cells of the peeled keys, and after them those that wait to be looked at. */
  private final int[] order;

  private long multiplier;
  private int queued;

  /** Allocates about 26 bytes for each key of the largest shard. */
  public Peeler(FuseShape shape, int largestShard) {
    this.shape = shape;
    this.places = new FuseCells(shape);
    this.hashes = new long[largestShard];
    this.cells = new long[shape.cells()];
    this.users = new int[shape.cells()];
    this.order = new int[shape.cells() + 1];
  }

  /**
   * Fills a table of zeros, or returns false if the keys need more cells than its shape has.
   *
   * @param progress is told the share that is done, after each shard
   */
  public boolean fill(FuseTable table, DistinctHashes source, DoubleConsumer progress) {
    long total = 0;
    for (int shard = 0; shard < shape.shards(); shard++) {
      int keys = source.copyShard(shape.shardBits(), shard, hashes);
      // A failure costs the work on every earlier shard, so later ones try harder.
      if (!solve(keys, ATTEMPTS + shard)) {
        return false;
      }
      table.putShard(shard, multiplier, cells);
      total += keys;
      progress.accept((shard + 1.0) / shape.shards());
    }
    table.finish(total);
    return true;
  }

  private boolean solve(int keys, int attempts) {
    for (int attempt = 1; attempt <= attempts; attempt++) {
      multiplier = Hashes.derive(shape.segments(), attempt) | 1;
      sortBySegment(keys);
      countUsers(keys);
      if (peel() == keys) {
        assign(keys);
        return true;
      }
    }
    return false;
  }

  /** In this order, every later step works on a few segments at a time, which fit the cache. */
  private void sortBySegment(int keys) {
    int[] next = new int[shape.segments() + 1];
    for (int i = 0; i < keys; i++) {
      next[segmentOf(hashes[i]) + 1]++;
    }
    for (int segment = 1; segment < next.length; segment++) {
      next[segment] += next[segment - 1];
    }
    long[] sorted = cells; // It is not yet needed for anything else.
    for (int i = 0; i < keys; i++) {
      sorted[next[segmentOf(hashes[i])]++] = hashes[i];
    }
    System.arraycopy(sorted, 0, hashes, 0, keys);
  }

  private int segmentOf(long hash) {
    return places.first(hash * multiplier) >>> shape.segmentBits();
  }

  private void countUsers(int keys) {
    Arrays.fill(cells, 0);
    Arrays.fill(users, 0);
    for (int i = 0; i < keys; i++) {
      long hash = hashes[i];
      long mixed = hash * multiplier;
      int first = places.first(mixed);
      join(first, hash);
      join(places.second(mixed, first), hash);
      join(places.third(mixed, first), hash);
    }
  }

  private void join(int cell, long hash) {
    cells[cell] ^= hash;
    users[cell]++;
  }

  /** Peels from the first segment to the last, and returns how many keys came off. */
  private int peel() {
    int peeled = 0;
    for (int end = 0; end < users.length; ) {
      queued = peeled;
      for (int last = end + (1 << shape.segmentBits()); end < last; end++) {
        enqueueIf(users[end] == 1, end);
      }
      for (int next = peeled; next < queued; next++) {
        int cell = order[next];
        if (users[cell] == 1) { // Otherwise its key has come off through another cell meanwhile.
          order[peeled++] = cell;
          long hash = cells[cell];
          long mixed = hash * multiplier;
          int first = places.first(mixed);
          leave(first, hash, end);
          leave(places.second(mixed, first), hash, end);
          leave(places.third(mixed, first), hash, end);
          cells[cell] = hash; // No other key uses the cell, so it can remember whose it is.
        }
      }
    }
    return peeled;
  }

  /** A cell from {@code end} on is not queued here, because the scan will come to it. */
  private void leave(int cell, long hash, int end) {
    cells[cell] ^= hash;
    enqueueIf(--users[cell] == 1 && cell < end, cell);
  }

  /** Always stores, since a branch here would be mispredicted half of the time. */
  private void enqueueIf(boolean condition, int cell) {
    order[queued] = cell;
    queued += condition ? 1 : 0;
  }

  private void assign(int keys) {
    for (int i = keys - 1; i >= 0; i--) {
      int cell = order[i];
      long hash = cells[cell];
      long mixed = hash * multiplier;
      int first = places.first(mixed);
      // One of the three is this cell, whose hash cancels out.
      cells[cell] =
          places.fingerprint(hash)
              ^ hash
              ^ cells[first]
              ^ cells[places.second(mixed, first)]
              ^ cells[places.third(mixed, first)];
    }
  }
}
