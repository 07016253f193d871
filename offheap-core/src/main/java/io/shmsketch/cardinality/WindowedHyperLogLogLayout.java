package io.shmsketch.cardinality;

import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.kernel.hll.WindowedRegisters;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.internal.type.Windows;
import io.shmsketch.internal.window.WindowLayout;
import java.time.Duration;
import java.util.List;

/**
 * The size of a windowed HyperLogLog, whose body is one window with four registers in each cell.
 */
record WindowedHyperLogLogLayout(WindowLayout window, int precision)
    implements Layout<WindowedHyperLogLog> {
  static final TypeDescriptor<WindowedHyperLogLog> TYPE =
      new TypeDescriptor<>(
          "windowed-hll",
          WindowedHyperLogLog.class,
          words -> of(Duration.ofMillis(words[0]), Math.toIntExact(words[1]), words[2]),
          List.of(CommonOptions.PRECISION, CommonOptions.WINDOW, CommonOptions.SLICES),
          options ->
              Spec.of(
                  of(
                      Windows.length(options),
                      Windows.slices(options),
                      options.integer(CommonOptions.PRECISION, Registers.DEFAULT_PRECISION))),
          keys ->
              WindowedHyperLogLog.spec(
                  CommonOptions.examplePrecision(keys),
                  CommonOptions.EXAMPLE_WINDOW,
                  CommonOptions.EXAMPLE_SLICES));

  static WindowedHyperLogLogLayout of(Duration window, int slices, long precision) {
    int checked = Registers.checkPrecision(precision);
    return new WindowedHyperLogLogLayout(
        WindowLayout.of(window, slices, WindowedRegisters.cells(checked)), checked);
  }

  @Override
  public TypeDescriptor<WindowedHyperLogLog> type() {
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
  public boolean hasTime() {
    return true;
  }

  @Override
  public WindowedHyperLogLog attach(Attachment attachment) {
    return new WindowedHyperLogLog(attachment, this);
  }
}
