package io.shmsketch.internal.kernel.bloom;

import static io.shmsketch.internal.kernel.bloom.BlockShape.LOW_BITS;
import static io.shmsketch.internal.kernel.bloom.BlockShape.PAIR;
import static io.shmsketch.internal.kernel.bloom.BlockShape.QUAD;

import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.window.SharedClock.Alignment;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowClock.Move;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The Bloom filter algorithm over a {@link Window}. Each generation of the window is a Bloom filter
 * of the same shape, and a key is present if any one of them has all its bits.
 *
 * <p>An add that finds the key in no generation races for the current one, by the rule of {@link
 * BloomBits}. The winner then reads the epoch again. If it has moved, a racer may have missed these
 * bits and won a later generation, so the add checks those in between, and must win the new current
 * one too.
 *
 * @param contentBits how many bits of a word the window's tag leaves to the filter
 */
public record WindowedBloomBits(Window window, BlockShape shape, int contentBits)
    implements OccupiedCells, FullnessGuard.Gauge {
  public void prefetch(KeyGroups group) {
    shape.prefetch(window.memory(), window.offset(0, 0), window.ring(), group, shape.partitions());
  }

  public boolean contains(long hash) {
    while (true) {
      long epoch = window.forQuery();
      boolean found = isInAny(window.allSlots(), hash, epoch);
      if (found || !window.movedFrom(epoch)) {
        return found;
      }
    }
  }

  /** Adds a key, given the window's current epoch. Returns whether this call was the first. */
  public boolean add(long hash, long epoch) {
    long rivals = window.allSlots();
    while (!isInAny(rivals, hash, epoch) && complete(hash, epoch)) {
      long latest = window.recorded();
      if (latest == epoch) {
        return true;
      }
      rivals = window.slotsBetween(epoch, latest);
      epoch = latest;
    }
    return false;
  }

  /** Puts a key in the current generation, even if an older one has it. */
  public void renew(long hash, long epoch) {
    complete(hash, epoch);
    while (window.hasExpired(epoch)) {
      epoch = window.recorded();
      complete(hash, epoch);
    }
  }

  /** As {@link #contains}, at the shared epoch. It reads no clock, so every view may use it. */
  public boolean containsAsRecorded(long hash) {
    return isInAny(window.allSlots(), hash, window.recorded());
  }

  /** Measures up to {@code maxBlocks} blocks of each partition. */
  public Occupancy occupancy(long maxBlocks, double enough) {
    long epoch = window.forQuery();
    return occupancyOf(window.allSlots(), epoch, maxBlocks, rate(epoch, 0, maxBlocks, enough));
  }

  Occupancy occupancyOf(long slots, long epoch, long maxBlocks, double rate) {
    return Occupancy.measure(shape, contentBits, this, epoch, slots, maxBlocks, rate);
  }

  /**
   * Returns the least of three upper bounds. Taking the generations as one filter is tight when
   * they hold the same keys, and adding up their rates is tight when they do not. Setting only the
   * oldest apart gives a bound that never passes the rate asked for while each window is within
   * capacity.
   */
  @Override
  public double rate(long epoch, long first, long maxBlocks, double enough) {
    return rate(this, epoch, first, maxBlocks, enough);
  }

  private double rate(OccupiedCells cells, long epoch, long first, long maxBlocks, double enough) {
    double together = rateOf(cells, window.allSlots(), epoch, first, maxBlocks);
    if (together < enough) {
      return together;
    }
    double apart = 0;
    for (int slot = 0; slot < window.ring(); slot++) {
      apart += rateOf(cells, 1L << slot, epoch, first, maxBlocks);
    }
    if (apart < enough) {
      return apart;
    }
    long oldest = 1L << ((Window.slotOf(epoch) + 1) % window.ring());
    double oldestApart =
        rateOf(cells, oldest, epoch, first, maxBlocks)
            + rateOf(cells, ~oldest, epoch, first, maxBlocks);
    return Math.min(together, Math.min(apart, oldestApart));
  }

  /** Returns the rate of the generations in some slots, given a bit each, taken as one filter. */
  double rateOf(OccupiedCells cells, long slots, long epoch, long first, long maxBlocks) {
    return Occupancy.rate(shape, contentBits, cells, epoch, slots, first, maxBlocks);
  }

  /**
   * Makes each generation the union of itself and the source's of the same age, unless the guard
   * refuses the result.
   *
   * @param budget what measures a filter for a steady stream, or null for any other
   */
  public void merge(WindowedBloomBits source, FullnessGuard guard, @Nullable SliceBudget budget) {
    Alignment plan = window.align(source.window);
    OccupiedCells union = unionWith(source.window, window.moves(plan, plan.time()));
    guard.beforeMerge(
        (anyEpoch, first, maxBlocks, enough) ->
            budget == null
                ? rate(union, plan.time(), first, maxBlocks, enough)
                : budget.committed(union, plan.time(), first, maxBlocks));
    window.merge(source.window, window.beginMerge(plan), WindowedBloomBits::or);
  }

  private OccupiedCells unionWith(Window source, List<Move> moves) {
    return (word, epoch, slots) -> {
      long bits = occupied(word, epoch, slots);
      for (Move move : moves) {
        if ((slots >>> Window.slotOf(move.to()) & 1) != 0) {
          bits |= source.contentIn(word, move.from());
        }
      }
      return bits;
    };
  }

  @Override
  public long occupied(long word, long epoch, long slots) {
    long bits = 0;
    for (long rest = slots & window.allSlots(); rest != 0; rest &= rest - 1) {
      bits |= window.content(word, Long.numberOfTrailingZeros(rest), epoch);
    }
    return bits;
  }

  /**
   * Returns whether the generation in any of the slots, given a bit each, has all the key's bits.
   */
  boolean isInAny(long slots, long hash, long epoch) {
    long cell = firstCell(0, hash);
    long first = bitsOf(hash, 0, shape.words());
    long second = bitsOf(hash, 1, shape.words());
    for (long left = slots & window.slotsWithBits(cell, first, second);
        left != 0;
        left &= left - 1) {
      if (isIn(Long.numberOfTrailingZeros(left), hash, epoch)) {
        return true;
      }
    }
    return false;
  }

  private boolean isIn(int slot, long keyHash, long epoch) {
    int words = shape.words();
    long missing = 0;
    for (int partition = 0; partition != shape.partitions() && missing == 0; partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long cell = firstCell(partition, hash);
      for (int word = 0; word != words; word++) {
        missing |= bitsOf(hash, word, words) & ~window.content(cell + word, slot, epoch);
      }
    }
    return missing == 0;
  }

  /** Sets the key's bits in an epoch's generation. Returns whether this call won it. */
  private boolean complete(long keyHash, long epoch) {
    if (shape.words() == QUAD) {
      long cell = firstCell(0, keyHash);
      long third = bitsOf(keyHash, 2, QUAD);
      long fourth = bitsOf(keyHash, 3, QUAD);
      boolean upperDecides = lacks(cell + 2, third, epoch) || lacks(cell + 3, fourth, epoch);
      boolean won = complete(cell, bitsOf(keyHash, 0, QUAD), bitsOf(keyHash, 1, QUAD), epoch);
      return upperDecides ? complete(cell + 2, third, fourth, epoch) : won;
    }
    int decider = shape.partitions() - 1;
    while (decider > 0 && !lacksIn(decider, keyHash, epoch)) {
      decider--;
    }
    boolean won = false;
    for (int partition = 0; partition <= decider; partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      won =
          complete(firstCell(partition, hash), bitsOf(hash, 0, PAIR), bitsOf(hash, 1, PAIR), epoch);
    }
    return won;
  }

  /** Runs the three steps of {@link BloomBits} on two adjacent cells. */
  private boolean complete(long cell, long firstBits, long secondBits, long epoch) {
    boolean secondDecides = lacks(cell + 1, secondBits, epoch);
    boolean won = window.combine(cell, epoch, WindowedBloomBits::or, firstBits);
    return secondDecides ? window.combine(cell + 1, epoch, WindowedBloomBits::or, secondBits) : won;
  }

  private static long or(long bits, long more) {
    return bits | more;
  }

  private boolean lacksIn(int partition, long keyHash, long epoch) {
    long hash = BlockShape.hashIn(partition, keyHash);
    long cell = firstCell(partition, hash);
    return lacks(cell, bitsOf(hash, 0, PAIR), epoch)
        || lacks(cell + 1, bitsOf(hash, 1, PAIR), epoch);
  }

  private boolean lacks(long cell, long bits, long epoch) {
    return (bits & ~window.contentIn(cell, epoch)) != 0;
  }

  /** Returns a key's bits in one word of its block. */
  private long bitsOf(long hash, int word, int words) {
    return contentBits == Integer.SIZE
        ? BlockShape.cells(hash, word, words, LOW_BITS)
        : BlockShape.cellsAmong(contentBits, hash, word, words);
  }

  /** Each word of the shape is a cell of the window. Returns the first of a key's block. */
  private long firstCell(int partition, long hash) {
    return shape.offset(partition, hash, shape.words()) >>> 3;
  }
}
