package io.shmsketch.spark;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.keyed.SketchMap;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Holds one sketch, which is either created in it or arrives as bytes. By default Spark's JVMs may
 * use 1 GB of heap and as much direct memory, so a workspace is a mapped file, which counts against
 * neither.
 */
interface Workspace<T extends Sketch> extends AutoCloseable {
  /** The size of the largest sketch, which one buffer can hold. */
  int MAX_BYTES = 2_000_000_000;

  static <T extends Sketch> Workspace<T> of(SketchSpec<T> spec) throws IOException {
    return grows(spec) ? new GrowingWorkspace<>(spec) : new FixedWorkspace<>(spec);
  }

  static boolean grows(SketchSpec<?> spec) {
    Class<?> type = spec.type().handleClass();
    return type == SketchMap.class || ExactTable.class.isAssignableFrom(type);
  }

  static int checkSize(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "Spark can build a sketch of at most 2 GB, not " + bytes + " bytes");
    }
    return (int) bytes;
  }

  T create() throws IOException;

  /** Puts a piece of the sketch in its place. Bytes that never arrive are zero. */
  void receive(Piece piece) throws IOException;

  /** Opens the sketch whose pieces have all arrived. */
  T open() throws IOException;

  /** Returns the bytes of the sketch, which nobody may have open, nor touch after a close. */
  ByteBuffer bytes() throws IOException;

  @Override
  void close();
}
