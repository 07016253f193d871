package io.shmsketch.spark;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.store.SketchFile;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.StorageUtils;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Holds a sketch that grows, which needs a file with a name. The file has a directory of its own
 * under Spark's local one, and Spark removes that at exit if a close has not.
 */
final class GrowingWorkspace<T extends Sketch> implements Workspace<T> {
  private final SketchSpec<T> spec;
  private final File directory;
  private final Path file;
  private @Nullable MappedByteBuffer mapped;

  GrowingWorkspace(SketchSpec<T> spec) {
    this.spec = spec;
    this.directory = Utils.createTempDir(Utils.getLocalDir(SparkEnv.get().conf()), "shmsketch");
    this.file = directory.toPath().resolve("partial.sketch");
  }

  @Override
  public T create() throws IOException {
    return SketchFile.at(file).openOrCreate(spec);
  }

  @Override
  public void receive(Piece piece) throws IOException {
    piece.copyInto(mapped != null ? mapped : map(piece.size()));
  }

  @Override
  public T open() throws IOException {
    return SketchFile.at(file).open(spec.type().handleClass());
  }

  @Override
  public ByteBuffer bytes() throws IOException {
    return map(Workspace.checkSize(Files.size(file)));
  }

  private MappedByteBuffer map(int size) throws IOException {
    unmap();
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      mapped = ScratchFiles.map(channel, size);
      return mapped;
    }
  }

  private void unmap() {
    if (mapped != null) {
      StorageUtils.dispose(mapped);
      mapped = null;
    }
  }

  @Override
  public void close() {
    unmap();
    Utils.deleteRecursively(directory);
  }
}
