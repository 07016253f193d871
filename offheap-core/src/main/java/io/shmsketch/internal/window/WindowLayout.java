package io.shmsketch.internal.window;

import io.shmsketch.internal.check.Checks;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.agrona.BitUtil;

/**
 * Where the words of a {@link Window} are. Each cell has a ring of words, one per generation. The
 * words of the {@link WindowClock} come last, on a cache line of their own.
 *
 * <p>A cell's generations are adjacent, so a query reads few lines and a new slice touches no cold
 * page. The clock is last so that a copy made in order never holds a word from a lap later than its
 * epoch.
 *
 * @param millis how long an update counts at least
 */
public record WindowLayout(long millis, int slices, long cells) {
  /**
   * With laps at least this long, 32 bits of them last beyond the year 2100, so tags never wrap.
   */
  private static final long MIN_MILLIS = 1000;

  private static final long MAX_MILLIS = Duration.ofDays(3660).toMillis();
  private static final int MAX_SLICES = Long.SIZE - 1;

  public WindowLayout {
    if (millis < MIN_MILLIS || millis > MAX_MILLIS) {
      throw new IllegalArgumentException(
          "the window must be from 1 second to 10 years, not " + millis + " ms");
    }
    checkSlices(slices);
  }

  public static WindowLayout of(long millis, long slices, long cells) {
    return new WindowLayout(millis, checkSlices(slices), cells);
  }

  public static int checkSlices(long slices) {
    return Checks.intInRange("slices", slices, 1, MAX_SLICES);
  }

  public static WindowLayout of(Duration window, int slices, long cells) {
    return of(TimeUnit.MILLISECONDS.convert(window), slices, cells);
  }

  public String accuracy(String own) {
    return own + ", over the last " + millis + " to " + ring() * sliceMillis() + " ms";
  }

  /** Returns the number of generations: the slices of a whole window, and the one being filled. */
  public int ring() {
    return slices + 1;
  }

  /**
   * Returns the length of the shortest tag, from 16 to 32 bits, that numbers every lap until beyond
   * the year 2100. A shorter one could repeat, and let the CAS of a stopped writer succeed.
   */
  public int fewestTagBits() {
    long laps = (1L << 42) / (ring() * sliceMillis()) + 1;
    return Math.max(
        Short.SIZE, Math.min(Integer.SIZE, Long.SIZE - Long.numberOfLeadingZeros(laps)));
  }

  public long bytes() {
    return clockOffset() + WindowClock.BYTES;
  }

  public long sliceMillis() {
    return (millis + slices - 1) / slices;
  }

  long clockOffset() {
    return BitUtil.align(cells * ring() * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
  }
}
