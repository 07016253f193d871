package io.shmsketch.spark;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.StorageUtils;
import org.apache.spark.util.Utils;

/** Holds a sketch of fixed size, in a nameless file of Spark's local directory. */
final class FixedWorkspace<T extends Sketch> implements Workspace<T> {
  private final SketchSpec<T> spec;
  private final MappedByteBuffer buffer;

  FixedWorkspace(SketchSpec<T> spec) throws IOException {
    this.spec = spec;
    Path directory = Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
    Path file = Files.createTempFile(directory, "shmsketch", null);
    try (FileChannel channel = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE)) {
      buffer = ScratchFiles.map(channel, spec.sizeInBytes());
    }
  }

  @Override
  public T create() {
    return spec.format(buffer);
  }

  @Override
  public void receive(Piece piece) {
    piece.copyInto(buffer);
  }

  @Override
  public T open() throws IOException {
    return spec.attach(buffer);
  }

  @Override
  public ByteBuffer bytes() {
    return buffer;
  }

  /** Frees the file now, since an executor's heap may not be collected for a long time. */
  @Override
  public void close() {
    StorageUtils.dispose(buffer);
  }
}
