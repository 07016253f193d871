package io.shmsketch.internal.window;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.BitUtil;

/**
 * The body of a sliding-window structure of {@code cells} 32-bit cells: for each cell a ring of
 * words, one per generation, and last, on a line of its own, the epoch.
 *
 * <p>A cell's generations are adjacent, so a query reads few lines and a rotation touches no cold
 * page. The epoch is last so that a copy made in order never holds a tag from beyond it.
 */
public record WindowLayout(long millis, int slices, long cells) {
  public static final int DEFAULT_SLICES = 10;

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
    Checks.inRange("slices", slices, 1, MAX_SLICES);
  }

  public static WindowLayout of(long millis, long slices, long cells) {
    return new WindowLayout(millis, Checks.intInRange("slices", slices, 1, MAX_SLICES), cells);
  }

  public static WindowLayout of(Duration window, int slices, long cells) {
    return of(TimeUnit.MILLISECONDS.convert(window), slices, cells);
  }

  public static Duration window(SketchType.Options options) {
    return Duration.ofMillis(options.integer("window"));
  }

  public static int slices(SketchType.Options options) {
    return Checks.intInRange("slices", options.integer("slices", DEFAULT_SLICES), 1, MAX_SLICES);
  }

  /** Returns the window's two parameters, followed by the structure's own. */
  public List<Parameter> parameters(List<Parameter> own) {
    return Stream.concat(
            Stream.of(Parameter.asked("window-ms", millis), Parameter.asked("slices", slices)),
            own.stream())
        .toList();
  }

  public String accuracy(String own) {
    return own + ", over the last " + millis + " to " + ring() * sliceMillis() + " ms";
  }

  /** Returns the number of generations: the slices of a whole window, and the one being filled. */
  public int ring() {
    return slices + 1;
  }

  public long bodyBytes() {
    return epochOffset() + BitUtil.CACHE_LINE_LENGTH - Header.BYTES;
  }

  long sliceMillis() {
    return (millis + slices - 1) / slices;
  }

  long epochOffset() {
    return BitUtil.align(Header.BYTES + cells * ring() * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
  }
}
