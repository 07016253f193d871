package io.shmsketch.internal.kernel.bloom;

import io.shmsketch.Health;
import io.shmsketch.Statistics;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.LongToIntFunction;

/**
 * What the occupied cells of a blocked filter say about it.
 *
 * @param keys the estimated number of distinct keys
 * @param fill the share of cells occupied
 * @param rate the chance that a key never added finds all its cells occupied
 */
public record Occupancy(long keys, double fill, double rate) {
  /** Enough blocks to measure a rate to about 1%. Hashing makes any run of them a fair sample. */
  public static final long SAMPLE = 1 << 14;

  public static final long ALL = Long.MAX_VALUE;

  /**
   * Measures up to {@code maxBlocks} blocks of each partition.
   *
   * @param occupiedCells counts the occupied cells of a word, given its number
   */
  public static Occupancy measure(
      BlockShape shape, int kind, long maxBlocks, LongToIntFunction occupiedCells) {
    int cells = BlockShape.cellsPerWord(kind);
    int draws = BlockShape.drawsPerWord(shape.words());
    double[] hit = new double[cells + 1];
    Arrays.setAll(hit, count -> Math.pow((double) count / cells, draws));
    long blocks = Math.min(maxBlocks, shape.blocksPerPartition());
    long occupied = 0;
    double rate = 1;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long word = partition * shape.blocksPerPartition() * shape.words();
      double sum = 0;
      for (long block = 0; block < blocks; block++) {
        double blockRate = 1;
        for (int i = 0; i < shape.words(); i++) {
          int count = occupiedCells.applyAsInt(word++);
          occupied += count;
          blockRate *= hit[count];
        }
        sum += blockRate;
      }
      rate *= sum / blocks;
    }
    double total = (double) blocks * shape.partitions() * shape.words() * cells;
    double takenByOneKey = (1 - Math.pow(1 - 1.0 / cells, draws)) / shape.blocksPerPartition();
    double keys =
        Math.log1p(-Math.min((double) occupied, total - 0.5) / total) / Math.log1p(-takenByOneKey);
    return new Occupancy(Math.round(keys), occupied / total, rate);
  }

  public Health health(double fpp) {
    if (rate <= 1.05 * fpp) {
      return Health.OK;
    }
    return new Health(
        rate > 2 * fpp ? Health.Status.FAILING : Health.Status.WARNING,
        String.format(
            Locale.ROOT,
            "overfilled: the false-positive rate is %.2g, and %s was asked for; rebuild it with a"
                + " larger capacity, or use a growing filter",
            rate,
            fpp));
  }

  public Statistics statistics(double fpp) {
    return new Statistics(keys, fill, rate, health(fpp));
  }
}
