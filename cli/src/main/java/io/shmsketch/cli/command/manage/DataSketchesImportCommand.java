package io.shmsketch.cli.command.manage;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Merges a sketch that Apache DataSketches has written into a sketch file. */
public final class DataSketchesImportCommand extends FileCommand {
  // These few facts of the format choose the spec of a new file. The library checks the rest.
  private static final int FAMILY_OFFSET = 2;
  private static final int PRECISION_OFFSET = 3;
  private static final int LAST_THETA_FAMILY = 4;
  private static final int HLL_FAMILY = 7;

  // More than the longest of each, so that anything longer is seen to have bytes left over.
  private static final int MAX_HLL_BYTES = 1 << 23;
  private static final int MAX_THETA_BYTES = (1 << 30) + 64;

  private final Argument<Path> value =
      usage.operand(Path.class, "VALUE", "A file that holds the bytes. With none, standard input.");

  private final KeysOption keys = new KeysOption(usage);

  public DataSketchesImportCommand() {
    super("Adds a DataSketches Theta sketch or HyperLogLog. Creates FILE if it is missing.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    byte[] bytes;
    try (InputStream in = value.isGiven() ? Files.newInputStream(value.get()) : streams.in()) {
      bytes = read(new BufferedInputStream(in));
    }
    try {
      mergeIntoExisting(bytes);
    } catch (NoSuchFileException missing) {
      create(bytes);
      mergeIntoExisting(bytes);
    }
  }

  private static byte[] read(BufferedInputStream in) throws IOException {
    in.mark(FAMILY_OFFSET + 1);
    int family = field(in.readNBytes(FAMILY_OFFSET + 1), FAMILY_OFFSET);
    in.reset();
    return in.readNBytes(
        family > 0 && family <= LAST_THETA_FAMILY ? MAX_THETA_BYTES : MAX_HLL_BYTES);
  }

  private void mergeIntoExisting(byte[] bytes) throws IOException {
    try (Sketch sketch = SketchFile.at(file()).open(Sketch.class)) {
      sketch.spec().requireMerges(keys.declare(sketch.spec()));
      merge(bytes, sketch);
    }
  }

  /** Tries the bytes out first, so that bad ones leave no file behind. */
  private void create(byte[] bytes) throws IOException {
    SketchSpec<?> spec = keys.declare(specFor(bytes));
    try (Sketch trial = spec.allocateDirect()) {
      merge(bytes, trial);
    }
    try {
      SketchFile.at(file()).openOrCreate(spec).close();
    } catch (SpecMismatchException createdMeanwhile) {
      // The other process's sketch takes these bytes too, or the merge says why not.
    }
  }

  /** Returns a spec that loses nothing. Even a compressed hash takes about six bytes. */
  private static SketchSpec<? extends Mergeable> specFor(byte[] bytes) {
    if (field(bytes, FAMILY_OFFSET) == HLL_FAMILY) {
      return HyperLogLog.dataSketchesSpec(within(4, field(bytes, PRECISION_OFFSET), 18));
    }
    return ThetaSketch.spec(within(4096, Integer.highestOneBit(bytes.length / 3), 1 << 26));
  }

  private void merge(byte[] bytes, Sketch sketch) throws SketchFormatException {
    if (sketch instanceof ThetaSketch theta) {
      theta.mergeDataSketchesBytes(bytes);
    } else {
      require(sketch, HyperLogLog.class, "datasketches-import needs a theta or an hll")
          .mergeDataSketchesBytes(bytes);
    }
  }

  private static int field(byte[] bytes, int offset) {
    return offset < bytes.length ? bytes[offset] : 0;
  }

  private static int within(int least, int value, int most) {
    return Math.max(least, Math.min(value, most));
  }
}
