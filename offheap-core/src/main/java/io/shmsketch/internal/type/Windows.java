package io.shmsketch.internal.type;

import io.shmsketch.SketchType;
import io.shmsketch.internal.window.PastSlices;
import io.shmsketch.internal.window.Window;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The options, header parameters and set-up that all sliding-window types have in common. */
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

  /** Returns the longest that an update counts in a sketch of a spec, or 0 if it has no window. */
  public static long lifeMillis(Spec<?> spec) {
    return sliceMillis(spec) * (slices(spec) + 1);
  }

  /** Returns the length of a slice, or 0 if a spec has no window. */
  public static long sliceMillis(Spec<?> spec) {
    long millis = spec.parameters().getOrDefault("window-ms", 0).longValue();
    return (millis + slices(spec) - 1) / slices(spec);
  }

  private static long slices(Spec<?> spec) {
    return spec.parameters().getOrDefault("slices", 1).longValue();
  }

  /** Returns a new handle's memory of past slices. A map's sketches are too many to have any. */
  public static PastSlices pastOf(Attachment attachment, WindowLayout layout) {
    return attachment.nest() == null ? PastSlices.of(layout) : PastSlices.NONE;
  }

  /** Returns the window at an offset of a handle's memory, with tags of the usual length. */
  public static Window attach(Attachment attachment, long base, WindowLayout layout) {
    return attach(attachment, base, layout, Integer.SIZE);
  }

  public static Window attach(Attachment attachment, long base, WindowLayout layout, int tagBits) {
    boolean onEventTime = attachment.header().spec().isOnEventTime();
    return new Window(
        attachment.memory(),
        base,
        layout,
        attachment.clock(),
        onEventTime,
        tagBits,
        attachment.tenancy());
  }
}
