package io.shmsketch.chronicle;

import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel.MapMode;
import java.util.Optional;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.MappedBytes;
import net.openhft.chronicle.bytes.MappedBytesStore;
import net.openhft.chronicle.bytes.MappedFile;
import net.openhft.chronicle.core.Jvm;
import net.openhft.chronicle.core.io.ReferenceOwner;

/**
 * A range of a file that Chronicle has mapped, as the home of a sketch.
 *
 * <p>A buffer over Chronicle's raw address would not know that its pages are read-only, so a write
 * would crash the JVM, and it could not force them to the disk. So the range is mapped once more,
 * through Chronicle's own descriptor. Both mappings show the same pages, and this one stays valid
 * after the file is renamed or Chronicle closes it.
 */
final class FileRegion implements Backing {
  private MappedByteBuffer[] buffers;

  private FileRegion(MappedByteBuffer[] buffers) {
    this.buffers = buffers;
  }

  /** Returns the file behind {@code MappedBytes}, one of its chunks, or a view of either. */
  static Optional<MappedFile> fileOf(BytesStore<?, ?> home) {
    if (home instanceof MappedBytes mapped) {
      return Optional.of(mapped.mappedFile());
    }
    return home.bytesStore() instanceof MappedBytesStore chunk
        ? Optional.ofNullable(Jvm.getValue(chunk, "mappedFile")) // it has no accessor
        : Optional.empty();
  }

  static Memory map(MappedFile file, long offset, long size) {
    if (offset % Long.BYTES != 0) {
      throw new IllegalArgumentException("a sketch must start at an offset aligned to 8 bytes");
    }
    // A channel closes itself when an interrupted thread uses it, and this one is Chronicle's.
    boolean interrupted = Thread.interrupted();
    try {
      extend(file, offset + size);
      MapMode mode = file.readOnly() ? MapMode.READ_ONLY : MapMode.READ_WRITE;
      MappedByteBuffer[] buffers = new MappedByteBuffer[Memory.chunkCount(size)];
      for (int i = 0; i < buffers.length; i++) {
        long start = offset + (long) i * Memory.CHUNK_BYTES;
        buffers[i] = file.raf().getChannel().map(mode, start, Memory.chunkSize(size, i));
      }
      return new Memory(buffers, new FileRegion(buffers));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Lets Chronicle lengthen the file, since it does so under a lock that its other users take. */
  private static void extend(MappedFile file, long end) throws IOException {
    if (end > file.actualSize()) {
      if (file.readOnly()) {
        throw new IllegalArgumentException("a read-only file cannot be extended to hold a sketch");
      }
      ReferenceOwner owner = ReferenceOwner.temporary("shmsketch");
      file.acquireByteStore(owner, (end - 1) / file.chunkSize() * file.chunkSize()).release(owner);
    }
  }

  @Override
  public void force(long bytes) throws IOException {
    MappedByteBuffer[] mapped = buffers;
    try {
      for (int i = 0; i < Math.min(mapped.length, Memory.chunkCount(bytes)); i++) {
        mapped[i].force(0, Memory.chunkSize(bytes, i));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** The garbage collector unmaps the buffers once no thread holds one. */
  @Override
  public void release() {
    buffers = new MappedByteBuffer[0];
  }
}
