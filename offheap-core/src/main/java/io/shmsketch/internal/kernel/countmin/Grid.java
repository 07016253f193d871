package io.shmsketch.internal.kernel.countmin;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.memory.Memory;
import java.util.Locale;
import java.util.stream.LongStream;

/** The shape of a Count-Min: independent rows of counters, in each of which a key picks one. */
public record Grid(long width, int depth) {
  static final int MAX_DEPTH = 32;
  static final long MAX_WIDTH = 1L << 37;

  // A multiplier with a good spectral score, from Steele and Vigna, so that rows do not correlate.
  private static final long ROW_MULTIPLIER = 0xD1342543DE82EF95L;
  private static final long[] MULTIPLIERS =
      LongStream.iterate(1, Grid::nextRow).limit(MAX_DEPTH).toArray();

  public Grid {
    Checks.inRange("width", width, 1, MAX_WIDTH);
    Checks.inRange("depth", depth, 1, MAX_DEPTH);
  }

  public static Grid of(long width, long depth) {
    return new Grid(width, Checks.intInRange("depth", depth, 1, MAX_DEPTH));
  }

  public static Grid forAccuracy(double epsilon, double delta) {
    double depth = Math.ceil(-StrictMath.log(Checks.fraction("delta", delta)));
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException("delta must be at least 2e-14, not " + delta);
    }
    return new Grid(width(Math.E / Checks.fraction("epsilon", epsilon)), (int) depth);
  }

  /** Returns the narrowest grid of a depth that Markov's inequality proves to have an accuracy. */
  public static Grid ofDepth(int depth, double epsilon, double delta) {
    return new Grid(width(StrictMath.pow(delta, -1.0 / depth) / epsilon), depth);
  }

  private static long width(double counters) {
    if (counters > (double) MAX_WIDTH) {
      throw Checks.tooLarge();
    }
    return (long) Math.ceil(counters);
  }

  public long cells() {
    return width * depth;
  }

  public double epsilon() {
    return Math.E / (double) width;
  }

  public String accuracy() {
    return accuracy(epsilon(), Math.exp(-depth));
  }

  public static String accuracy(double epsilon, double delta) {
    return String.format(
        Locale.ROOT,
        "never under, and over by at most %.3g of the total except with probability %.2g",
        epsilon,
        delta);
  }

  /**
   * Returns a key's hash for the next row, from its hash for this one. Row 0 uses the key's own.
   */
  public static long nextRow(long hash) {
    return hash * ROW_MULTIPLIER;
  }

  /** Returns the number of a key's counter among all counters, from its hash for that row. */
  public long cell(int row, long hash) {
    return row * width + Hashes.reduce(hash, width);
  }

  /** Returns the number, among all counters, of the one that a key's hash picks in a row. */
  public long cellOf(long hash, int row) {
    return cell(row, hash * MULTIPLIERS[row]);
  }

  /** Loads the group's counters, which lie {@code stride} bytes apart from {@code base}. */
  public void prefetch(Memory memory, long base, int stride, HashGroup group) {
    if (!Memory.fitsCache(cells() * stride)) {
      for (int row = 0; row < depth; row++) {
        gather(memory, base, stride, group, row);
      }
    }
  }

  /** Returns the group's counters in one row, in its scratch space. */
  long[] gather(Memory memory, long base, int stride, HashGroup group, int row) {
    long[] hashes = group.hashes();
    long[] offsets = group.scratch();
    int size = group.size();
    long multiplier = MULTIPLIERS[row];
    for (int i = 0; i < size; i++) {
      offsets[i] = base + cell(row, hashes[i] * multiplier) * stride;
    }
    memory.gather(offsets, 0, size);
    return offsets;
  }
}
