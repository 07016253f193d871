package io.shmsketch.store.internal.mapping;

import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file as buffers. They are plain, so that the collector unmaps them, or else belong
 * to shared arenas; {@link Leftovers} says which and why. A confined mapping is unmapped when it is
 * released, on any version of Java.
 */
final class Mapping implements Backing {
  private final Descriptor file;
  private final long offset;
  private final long size;
  private final Footprint footprint;
  private final MapMode mode;
  private final boolean hasArenas;
  private final List<ByteBuffer> buffers = new ArrayList<>();
  private final List<Cleaner.Cleanable> cleanups = new ArrayList<>();

  /**
   * Ends one buffer's mapping. It must not refer to the buffer, or that would never be collected.
   */
  private record Cleanup(@Nullable AutoCloseable arena, int bytes, Footprint footprint)
      implements Runnable {
    @Override
    public void run() {
      if (arena != null) {
        Jdk.close(arena);
      }
      footprint.unmapped(bytes, arena == null);
    }
  }

  private Mapping(
      Descriptor file,
      long offset,
      long size,
      MapMode mode,
      boolean hasArenas,
      Footprint footprint) {
    this.file = file;
    this.offset = offset;
    this.size = size;
    this.footprint = footprint;
    this.mode = mode;
    this.hasArenas = hasArenas;
  }

  /**
   * Maps a range, or returns nothing if the file ends before it does. Mapping for writing would
   * extend a short file, in a way that is not safe beside other processes.
   */
  static Optional<Mapping> of(
      Descriptor file, long offset, long size, MapMode mode, Footprint footprint)
      throws IOException {
    Leftovers.requireMapping(footprint.path());
    boolean hasArenas =
        Jdk.HAS_ARENAS && (mode.isConfined() || !Leftovers.canAffordPlain(footprint.path(), size));
    Mapping mapping = new Mapping(file, offset, size, mode, hasArenas, footprint);
    return Uninterruptible.call(mapping::map) ? Optional.of(mapping) : Optional.empty();
  }

  private synchronized boolean map() throws IOException {
    if (file.channel().size() < offset + size) {
      return false;
    }
    for (int i = 0; i < Memory.chunkCount(size); i++) {
      add(file.channel(), offset + (long) i * Memory.CHUNK_BYTES, Memory.chunkSize(size, i));
    }
    return true;
  }

  private void add(FileChannel channel, long start, int bytes) throws IOException {
    FileChannel.MapMode access =
        mode.isWritable() ? FileChannel.MapMode.READ_WRITE : FileChannel.MapMode.READ_ONLY;
    AutoCloseable arena = hasArenas ? Jdk.newArena() : null;
    ByteBuffer buffer =
        arena == null
            ? channel.map(access, start, bytes)
            : Jdk.map(channel, access, start, bytes, arena);
    footprint.mapped(bytes, arena == null);
    buffers.add(buffer);
    cleanups.add(Footprint.whenCollected(buffer, new Cleanup(arena, bytes, footprint)));
  }

  /** Returns the buffers as memory, which belongs to {@code backing}. */
  synchronized Memory toMemory(Backing backing) {
    return new Memory(buffers.toArray(new ByteBuffer[0]), backing);
  }

  // An arena refuses to close during a force, so the two exclude each other.
  @Override
  public synchronized void force(long bytes) throws IOException {
    try {
      for (int i = 0; i < Math.min(buffers.size(), Memory.chunkCount(bytes)); i++) {
        ((MappedByteBuffer) buffers.get(i)).force(0, Memory.chunkSize(bytes, i));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public synchronized void release() {
    if (hasArenas || mode.isConfined()) {
      for (Cleaner.Cleanable cleanup : cleanups) {
        cleanup.clean();
      }
    }
    if (!hasArenas && mode.isConfined()) {
      buffers.forEach(Jdk::unmap);
    }
    buffers.clear();
  }
}
