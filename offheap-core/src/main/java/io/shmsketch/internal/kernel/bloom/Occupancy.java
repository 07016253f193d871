package io.shmsketch.internal.kernel.bloom;

import java.util.stream.IntStream;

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

  // By the occupied cells of a word of 64: the chance that two, or three, draws all hit one.
  private static final double[] TWO_HITS = hitChances(2);
  private static final double[] THREE_HITS = hitChances(3);

  private static double[] hitChances(int draws) {
    return IntStream.rangeClosed(0, Long.SIZE)
        .mapToDouble(count -> Math.pow((double) count / Long.SIZE, draws))
        .toArray();
  }

  /** Counts the cells in up to {@code maxBlocks} blocks of each partition. */
  static Occupancy measure(
      BlockShape shape, int kind, OccupiedCells source, long epoch, long maxBlocks, double rate) {
    int cells = BlockShape.cellsPerWord(kind);
    long words = Math.min(maxBlocks, shape.blocksPerPartition()) * shape.words();
    long occupied = 0;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long first = partition * shape.blocksPerPartition() * shape.words();
      for (long word = first; word < first + words; word++) {
        occupied += Long.bitCount(source.occupied(word, epoch, -1));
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
      int kind,
      OccupiedCells source,
      long epoch,
      long slots,
      long first,
      long maxBlocks) {
    double[] hit = shape.words() == BlockShape.PAIR ? THREE_HITS : TWO_HITS;
    int bitsPerCell = Long.SIZE >> Integer.bitCount(kind);
    long blocks = Math.min(maxBlocks, shape.blocksPerPartition() - first);
    double rate = 1;
    for (int partition = 0; partition < shape.partitions() && rate > 0; partition++) {
      long word = (partition * shape.blocksPerPartition() + first) * shape.words();
      double sum = 0;
      for (long block = 0; block < blocks; block++) {
        double blockRate = 1;
        for (int i = 0; i < shape.words(); i++) {
          blockRate *= hit[Long.bitCount(source.occupied(word++, epoch, slots)) * bitsPerCell];
        }
        sum += blockRate;
      }
      rate *= sum / blocks;
    }
    return rate;
  }

  /** Returns a gauge of the filter that has the occupied cells of both. */
  static FullnessGuard.Gauge ofUnion(BlockShape shape, int kind, OccupiedCells a, OccupiedCells b) {
    OccupiedCells union =
        (word, epoch, slots) -> a.occupied(word, epoch, slots) | b.occupied(word, epoch, slots);
    return (epoch, first, maxBlocks, enough) ->
        rate(shape, kind, union, epoch, 0, first, maxBlocks);
  }
}
