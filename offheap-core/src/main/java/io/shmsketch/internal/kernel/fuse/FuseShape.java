package io.shmsketch.internal.kernel.fuse;

import io.shmsketch.internal.check.Checks;

/**
 * The geometry of a binary fuse filter, after Graf and Lemire (arXiv:2201.01174). Its cells are cut
 * into <em>segments</em>. A key has one cell in each of three neighbouring segments, and the XOR of
 * those cells is the key's fingerprint. {@link FuseCells} finds them.
 *
 * <p>There are two departures from the paper. A large filter is cut into <em>shards</em> of one to
 * two million keys, which are built one by one, so that building needs little more memory than the
 * hashes themselves. And fingerprints need not all have one width, since rounding the width up
 * would waste as much as a bit for each key. Keys that start in the first {@code wideSegments} have
 * one bit more than the others, and so have the cells that those keys can reach.
 *
 * @param shardBits the top bits of a hash that pick its shard
 * @param segmentBits the base-2 logarithm of the cells in a segment
 * @param segments those of a shard in which a key can start; two more follow them
 * @param bits the width of a fingerprint that is not wide
 */
public record FuseShape(int shardBits, int segmentBits, int segments, int bits, int wideSegments) {
  /** The lowest false-positive rate, at which 64-bit hashes are enough for only 9,000 keys. */
  public static final double MIN_RATE = 1e-15;

  static final int MAX_SHARD_BITS = 10;

  /** A shard with fewer keys than this needs more cells for each. */
  private static final int EFFICIENT_KEYS = 1_000_000;

  private static final int MAX_SEGMENT_BITS = 13;
  private static final int MAX_CELLS = 1 << 30;

  /** A wide cell then lies within the 8 bytes from the one in which it starts. */
  private static final int MAX_BITS = 56;

  /** Aiming a little low keeps a rate that is measured on a sample within the one asked for. */
  private static final double MARGIN = 0.95;

  public FuseShape {
    Checks.inRange("shard-bits", shardBits, 0, MAX_SHARD_BITS);
    Checks.inRange("segment-bits", segmentBits, 0, MAX_SEGMENT_BITS);
    Checks.inRange("segments", segments, 1, (MAX_CELLS >> segmentBits) - 2);
    Checks.inRange("fingerprint-bits", bits, 1, MAX_BITS);
    Checks.inRange("wide-segments", wideSegments, 0, segments - 1);
  }

  public static int shardBitsFor(long keys) {
    int bits = Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, keys / EFFICIENT_KEYS));
    return Math.min(MAX_SHARD_BITS, bits);
  }

  /** Returns the chance that a stranger has the same 64-bit hash as one of so many keys. */
  public static double collisionRate(long keys) {
    return Math.scalb((double) keys, -Long.SIZE);
  }

  /**
   * Sizes a filter by the paper's formulas.
   *
   * @param keys the keys of the largest shard
   * @param spareSegments segments to add, for keys that did not fit without them
   */
  public static FuseShape sized(int shardBits, int keys, double rate, int spareSegments) {
    double logOfKeys = StrictMath.log(Math.max(2, keys));
    int segmentBits = Math.min(MAX_SEGMENT_BITS, (int) (logOfKeys / StrictMath.log(3.33) + 2.25));
    double cellsPerKey = Math.max(1.125, 0.875 + 0.25 * StrictMath.log(EFFICIENT_KEYS) / logOfKeys);
    int all = (int) Math.ceil(keys * cellsPerKey / (1 << segmentBits));
    int segments = Math.max(1, all - 2) + spareSegments;

    int whole = -Math.getExponent(rate);
    double wideShare = 2 - Math.scalb(MARGIN * rate, whole);
    int wide = (int) Math.ceil(wideShare * segments);
    return whole == 1 || wide >= segments
        ? new FuseShape(shardBits, segmentBits, segments, whole, 0)
        : new FuseShape(shardBits, segmentBits, segments, whole - 1, wide);
  }

  /** Returns the chance that a stranger's fingerprint matches its cells. */
  public double rate() {
    return Math.scalb(1 - wideSegments / (2.0 * segments), -bits);
  }

  public int shards() {
    return 1 << shardBits;
  }

  /** Returns the number of cells in a shard. */
  public int cells() {
    return (segments + 2) << segmentBits;
  }

  /** Returns how many cells, at the start of a shard, have the extra bit. */
  int wideCells() {
    return wideSegments == 0 ? 0 : (wideSegments + 2) << segmentBits;
  }

  /** Returns the size of a shard's cells, in whole words. */
  long shardBytes() {
    return ((long) cells() * bits + wideCells() + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
  }
}
