package io.shmsketch.spark;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.StorageUtils;
import org.apache.spark.util.Utils;

/**
 * Zeroed memory for one sketch, in a nameless file of Spark's local directory. By default Spark's
 * JVMs may use 1 GB of heap and as much direct memory, and a mapped file counts against neither.
 */
final class ScratchFile implements AutoCloseable {
  private final MappedByteBuffer buffer;

  ScratchFile(int size) throws IOException {
    Path directory = Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
    Path file = Files.createTempFile(directory, "shmsketch", null);
    try (FileChannel channel = FileChannel.open(file, READ, WRITE, DELETE_ON_CLOSE)) {
      buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, size);
    }
  }

  /** Returns the memory, which nobody may touch after {@link #close}. */
  ByteBuffer buffer() {
    return buffer;
  }

  /** Frees the file now, since an executor's heap may not be collected for a long time. */
  @Override
  public void close() {
    StorageUtils.dispose(buffer);
  }
}
