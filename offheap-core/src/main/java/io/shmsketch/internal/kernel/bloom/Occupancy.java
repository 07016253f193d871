package io.shmsketch.internal.kernel.bloom;

/**
 * How full a blocked filter is. A filter keeps no count of its keys, because all writers would
 * contend for it, so these figures are worked out from the cells that are occupied.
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
   * Counts the cells in up to {@code maxBlocks} blocks of each partition, at {@code cells} a word.
   */
  static Occupancy measure(
      BlockShape shape,
      int cells,
      OccupiedCells source,
      long epoch,
      long slots,
      long maxBlocks,
      double rate) {
    long words = Math.min(maxBlocks, shape.blocksPerPartition()) * shape.words();
    long occupied = 0;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long first = partition * shape.blocksPerPartition() * shape.words();
      for (long word = first; word < first + words; word++) {
        occupied += Long.bitCount(source.occupied(word, epoch, slots));
      }
    }
    double total = (double) words * shape.partitions() * cells;
    int draws = BlockShape.drawsPerWord(shape.words());
    double takenByOneKey = (1 - Math.pow(1 - 1.0 / cells, draws)) / shape.blocksPerPartition();
    double keys =
        Math.log1p(-Math.min((double) occupied, total - 0.5) / total) / Math.log1p(-takenByOneKey);
    return new Occupancy(Math.round(keys), occupied / total, rate);
  }

  /**
   * Returns the false-positive rate of a run of up to {@code maxBlocks} blocks in each partition,
   * from block {@code first}. Allocates nothing.
   */
  static double rate(
      BlockShape shape,
      int cells,
      OccupiedCells source,
      long epoch,
      long slots,
      long first,
      long maxBlocks) {
    long blocks = Math.min(maxBlocks, shape.blocksPerPartition() - first);
    int words = shape.words();
    double allDraws =
        hits(words == BlockShape.PAIR ? cells * cells : cells * cells * cells * cells, words);
    double rate = 1;
    for (int partition = 0; partition < shape.partitions() && rate > 0; partition++) {
      long word = (partition * shape.blocksPerPartition() + first) * words;
      double sum = 0;
      for (long block = 0; block < blocks; block++, word += words) {
        int product = countsOfPair(source, word, epoch, slots);
        if (words == BlockShape.QUAD) {
          product *= countsOfPair(source, word + BlockShape.PAIR, epoch, slots);
        }
        sum += hits(product, words);
      }
      rate *= sum / (allDraws * blocks);
    }
    return rate;
  }

  private static int countsOfPair(OccupiedCells source, long word, long epoch, long slots) {
    return Long.bitCount(source.occupied(word, epoch, slots))
        * Long.bitCount(source.occupied(word + 1, epoch, slots));
  }

  /**
   * Returns in how many ways a key's draws can all hit occupied cells of a block, given the product
   * of its words' counts of such cells.
   */
  private static double hits(double product, int words) {
    return words == BlockShape.PAIR ? product * product * product : product * product;
  }

  /** Returns a gauge of the filter that has the occupied cells of both. */
  static FullnessGuard.Gauge ofUnion(
      BlockShape shape, int cells, OccupiedCells a, OccupiedCells b) {
    OccupiedCells union =
        (word, epoch, slots) -> a.occupied(word, epoch, slots) | b.occupied(word, epoch, slots);
    return (epoch, first, maxBlocks, enough) ->
        rate(shape, cells, union, epoch, 0, first, maxBlocks);
  }
}
