package io.shmsketch.cli.command.manage;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import java.io.IOException;

/** Writes a distinct counter in the binary form that Apache DataSketches reads. */
public final class DataSketchesExportCommand extends FileCommand {
  public DataSketchesExportCommand() {
    super("Prints a theta sketch, or an hll made with --datasketches, as DataSketches' bytes.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    try (Sketch sketch = openReadOnly()) {
      byte[] bytes =
          sketch instanceof ThetaSketch theta
              ? theta.toDataSketchesBytes()
              : require(sketch, HyperLogLog.class, "datasketches-export needs a theta or an hll")
                  .toDataSketchesBytes();
      streams.out().bytes(bytes, 0, bytes.length);
    }
  }
}
