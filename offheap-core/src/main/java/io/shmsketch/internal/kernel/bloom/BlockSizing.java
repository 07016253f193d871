package io.shmsketch.internal.kernel.bloom;

import io.shmsketch.internal.check.Checks;
import java.util.Arrays;

/**
 * Chooses a {@link BlockShape} by exact calculation.
 *
 * <p>The textbook formula undersizes a blocked filter, because blocks fill unevenly and the fuller
 * ones give most of the false positives. Here the rate is summed over the binomial distribution of
 * keys per block, with the exact distribution of occupied cells at each load. The same sum gives
 * the variance between filters, and the size allows for it, so that the one filter a user gets
 * meets the rate and not just the average of many. That margin is what pads small filters.
 */
public final class BlockSizing {
  public static final long MAX_CAPACITY = 1L << 40;

  private static final int MAX_LOAD = 256;
  private static final int MIN_BLOCKS = 16;
  private static final double DEVIATIONS = 6;

  /** Leaves room for the noise in measuring a rate. */
  private static final double HEADROOM = 0.97;

  private final int words;

  // By keys in a block: the mean of the block's false-positive rate, and of its square.
  private final double[] mean = new double[MAX_LOAD];
  private final double[] meanSquare = new double[MAX_LOAD];

  private BlockSizing(int words, int cells) {
    this.words = words;
    int draws = BlockShape.drawsPerWord(words);
    double[] occupied = new double[cells + 1];
    double[] hit = new double[cells + 1];
    Arrays.setAll(hit, count -> StrictMath.pow((double) count / cells, draws));
    occupied[0] = 1;
    for (int load = 1; load < MAX_LOAD; load++) {
      for (int draw = 0; draw < draws; draw++) {
        for (int count = cells; count > 0; count--) {
          occupied[count] =
              (occupied[count] * count + occupied[count - 1] * (cells - count + 1)) / cells;
        }
        occupied[0] = 0;
      }
      double first = 0;
      double second = 0;
      for (int count = 1; count <= cells; count++) {
        first += occupied[count] * hit[count];
        second += occupied[count] * hit[count] * hit[count];
      }
      mean[load] = StrictMath.pow(first, words);
      meanSquare[load] = StrictMath.pow(second, words);
    }
  }

  public static void check(long capacity, double fpp) {
    Checks.inRange("capacity", capacity, 1, MAX_CAPACITY);
    Checks.fraction("fpp", fpp);
  }

  public static String accuracy(long capacity, double fpp) {
    return "a false-positive rate of at most " + fpp + " with " + capacity + " keys";
  }

  /**
   * Returns the fastest shape that needs at most {@code overhead} times the cells of a classic
   * Bloom filter, or the smallest if none does. A request that no shape can meet gets the most
   * blocks, which is more than any spec accepts.
   *
   * @param cells the number of cells in a word
   */
  public static BlockShape choose(long capacity, double fpp, int cells, double overhead) {
    check(capacity, fpp);
    double sameHash = capacity * 0x1p-64;
    if (fpp < 2 * sameHash) {
      throw new IllegalArgumentException(
          "fpp %s is out of reach: with %d keys a 64-bit hash allows no less than %.2g"
              .formatted(fpp, capacity, 2.1 * sameHash));
    }
    double target = HEADROOM * fpp - sameHash;
    double classicCells = -capacity * StrictMath.log(fpp) / StrictMath.pow(StrictMath.log(2), 2);

    BlockSizing pairs = new BlockSizing(BlockShape.PAIR, cells);
    BlockShape best = pairs.smallest(capacity, target, 1);
    for (int step = 1; step <= BlockShape.MAX_PARTITIONS; step++) {
      if (best.totalWords() <= overhead * classicCells / cells) {
        break;
      }
      BlockShape slower =
          step == 1
              ? new BlockSizing(BlockShape.QUAD, cells).smallest(capacity, target, 1)
              : pairs.smallest(capacity, target, step);
      best = slower.totalWords() < best.totalWords() ? slower : best;
    }
    return best;
  }

  /** As {@link #choose}, for a filter with one bit in each cell. */
  public static BlockShape chooseForBits(long capacity, double fpp) {
    return choose(capacity, fpp, Long.SIZE, 1.24);
  }

  private BlockShape smallest(long capacity, double target, int partitions) {
    // With few blocks one crowded block can matter more than the variance says.
    long keys = capacity + (long) (3 * Math.sqrt((double) capacity));
    long low = Math.max(MIN_BLOCKS, 2 * keys / MAX_LOAD);
    long high = BlockShape.MAX_BLOCKS;
    while (low < high) {
      long blocks = (low + high) >>> 1;
      if (worstLikelyRate(keys, blocks, partitions) <= target) {
        high = blocks;
      } else {
        low = blocks + 1;
      }
    }
    return new BlockShape(words, partitions, low);
  }

  private double worstLikelyRate(long keys, long blocks, int partitions) {
    double share = StrictMath.exp(keys * StrictMath.log1p(-1.0 / blocks));
    double first = 0;
    double second = 0;
    for (int load = 1; load < MAX_LOAD && load <= keys; load++) {
      share *= (keys - load + 1.0) / (load * (blocks - 1.0));
      first += share * mean[load];
      second += share * meanSquare[load];
      if (load > 2 * keys / blocks && share < first * 1e-18) {
        break;
      }
    }
    double deviation = Math.sqrt(Math.max(0, second - first * first) / blocks / partitions);
    return StrictMath.pow(first + DEVIATIONS * deviation, partitions);
  }
}
