package io.shmsketch.cardinality;

import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.kernel.hll.WindowedRegisters;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.SystemEpochClock;

/**
 * The size of a windowed HyperLogLog, whose body is one window with four registers in each cell.
 */
record WindowedHyperLogLogLayout(WindowLayout window, int precision)
    implements Layout<WindowedHyperLogLog> {
  static final SketchType<WindowedHyperLogLog> TYPE =
      new SketchType<>(
          "windowed-hll",
          WindowedHyperLogLog.class,
          words -> of(Duration.ofMillis(words[0]), Math.toIntExact(words[1]), words[2]),
          options ->
              Spec.of(
                  of(
                      Windows.length(options),
                      Windows.slices(options),
                      options.integer("precision", Registers.DEFAULT_PRECISION))));

  static WindowedHyperLogLogLayout of(Duration window, int slices, long precision) {
    int checked = Registers.checkPrecision(precision);
    return new WindowedHyperLogLogLayout(
        WindowLayout.of(window, slices, WindowedRegisters.cells(checked)), checked);
  }

  @Override
  public SketchType<WindowedHyperLogLog> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return Windows.parameters(window, List.of(Parameter.asked("precision", precision)));
  }

  @Override
  public long bodyBytes() {
    return window.bytes();
  }

  @Override
  public String accuracy() {
    return window.accuracy(Registers.accuracy(precision));
  }

  @Override
  public WindowedHyperLogLog attach(Attachment attachment) {
    return new WindowedHyperLogLog(attachment, this, SystemEpochClock.INSTANCE);
  }
}
