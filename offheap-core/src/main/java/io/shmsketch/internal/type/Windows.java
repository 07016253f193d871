package io.shmsketch.internal.type;

import io.shmsketch.Health;
import io.shmsketch.SketchType;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The options, header parameters and health that all sliding-window types have in common. */
public final class Windows {
  private static final int DEFAULT_SLICES = 10;

  private Windows() {}

  public static Duration length(SketchType.Options options) {
    return options.duration(CommonOptions.WINDOW);
  }

  public static int slices(SketchType.Options options) {
    return WindowLayout.checkSlices(options.integer(CommonOptions.SLICES, DEFAULT_SLICES));
  }

  /** Returns the window's two parameters, followed by the structure's own. */
  public static List<Parameter> parameters(WindowLayout window, List<Parameter> own) {
    return Stream.concat(
            Stream.of(
                Parameter.asked("window-ms", window.millis()),
                Parameter.asked("slices", window.slices())),
            own.stream())
        .toList();
  }

  /** Reports a handle whose clock is too far behind the window to move it. */
  public static Health health(WindowClock window) {
    long ahead = window.millisAheadOfClock();
    if (ahead <= window.sliceMillis()) {
      return Health.OK;
    }
    if (window.awaitsWriter()) {
      return new Health(
          Health.Status.WARNING,
          "its window is ahead of the system clock; any call on a writable handle sets it right");
    }
    return new Health(
        ahead > window.ring() * window.sliceMillis()
            ? Health.Status.FAILING
            : Health.Status.WARNING,
        "its window is %d ms ahead of this handle's clock, which expires nothing until it gets there; correct the clock"
            .formatted(ahead));
  }
}
