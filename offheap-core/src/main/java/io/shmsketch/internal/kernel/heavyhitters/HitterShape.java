package io.shmsketch.internal.kernel.heavyhitters;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.window.WindowClock;
import org.agrona.BitUtil;

/**
 * Where a table of {@link Hitters} keeps things. In order: the {@link KeySets}, the bytes of their
 * keys, the lines of the {@link LightCounts}, and a word for each line.
 *
 * <p>The same bits of a hash pick its set and its line. So the keys of one set use a short run of
 * lines.
 */
public record HitterShape(int maxKeyBytes, long sets, long lines) {
  public static final int SLOTS_PER_SET = 30;

  /** A table starts at a multiple of this in its file, so that no set spans two pages. */
  public static final int SET_BYTES = 1024;

  static final int LINE_BYTES = BitUtil.CACHE_LINE_LENGTH;

  /** With this many slots for each key that can be heavy, one set in a million has more of them. */
  private static final double SLOTS_PER_HEAVY_KEY = 2.7;

  /** A small sketch has more slots for each, since they cost little and make its reports exact. */
  private static final double SLOTS_PER_HEAVY_KEY_IF_FEW = 6;

  private static final int FEW_SLOTS = 4 * SLOTS_PER_SET;

  public HitterShape {
    Checks.maxKeyBytes(maxKeyBytes);
    Checks.inRange("sets", sets, 1, 1 << 20);
    Checks.inRange("lines", lines, 1, 1 << 23);
  }

  /** Returns the shape that holds the keys above one share of the total, and errs by another. */
  public static HitterShape sized(double threshold, double error, int maxKeyBytes) {
    double slots =
        Math.max(
            SLOTS_PER_HEAVY_KEY / threshold,
            Math.min(SLOTS_PER_HEAVY_KEY_IF_FEW / threshold, FEW_SLOTS));
    return new HitterShape(
        maxKeyBytes,
        (long) Math.ceil(slots / SLOTS_PER_SET),
        (long) Math.ceil(1 / error / LightCounts.ERRORS_PER_LINE));
  }

  /** Returns which of so many sets, or lines, a key has. */
  static long pick(long hash, long count) {
    return Hashes.reduce(hash << Integer.SIZE, count);
  }

  /** Returns the first of so many {@code others} that shares keys with one of {@code count}. */
  public static long firstSharing(long number, long count, long others) {
    return number * others / count;
  }

  /** As {@link #firstSharing}, for the last. */
  public static long lastSharing(long number, long count, long others) {
    return ((number + 1) * others - 1) / count;
  }

  /** Returns the distance of an epoch's table from the first. */
  static long tableOffset(long epoch, long tableBytes) {
    return WindowClock.slotOf(epoch) * tableBytes;
  }

  int keyBytes() {
    return BitUtil.align(maxKeyBytes, Long.BYTES);
  }

  long keysOffset() {
    return sets * SET_BYTES;
  }

  long linesOffset() {
    return BitUtil.align(keysOffset() + sets * SLOTS_PER_SET * keyBytes(), LINE_BYTES);
  }

  long shiftsOffset() {
    return linesOffset() + lines * LINE_BYTES;
  }

  /** Returns the size of one table. */
  public long bytes() {
    return BitUtil.align(shiftsOffset() + lines * Long.BYTES, SET_BYTES);
  }
}
