package io.shmsketch.store;

import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes as buffers. On Java 22 and later they belong to a shared arena, which unmaps them
 * safely on request. Before that only the collector can, unless no other thread can have seen them.
 */
final class Mapping {
  /** What a file is mapped for. */
  enum Use {
    READ(true, false),
    WRITE(false, false),
    /** Reading by this thread alone. */
    CONFINED_READ(true, true),
    /** Writing by this thread alone. */
    CONFINED_WRITE(false, true);

    final boolean readOnly;
    final boolean confined;

    Use(boolean readOnly, boolean confined) {
      this.readOnly = readOnly;
      this.confined = confined;
    }
  }

  private static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

  private final boolean confined;
  private final @Nullable AutoCloseable arena;
  private ByteBuffer[] buffers;

  Mapping(FileChannel channel, long size, Use use) throws IOException {
    FileChannel.MapMode mode =
        use.readOnly ? FileChannel.MapMode.READ_ONLY : FileChannel.MapMode.READ_WRITE;
    this.confined = use.confined;
    this.arena = HAS_ARENAS ? Jdk.newArena() : null;
    this.buffers = new ByteBuffer[Memory.chunkCount(size)];
    try {
      for (int i = 0; i < buffers.length; i++) {
        long start = (long) i * Memory.CHUNK_BYTES;
        int bytes = Memory.chunkSize(size, i);
        buffers[i] =
            arena == null
                ? channel.map(mode, start, bytes)
                : Jdk.map(channel, mode, start, bytes, arena);
      }
    } catch (IOException e) {
      if (arena != null) {
        Jdk.close(arena);
      }
      throw e;
    }
  }

  synchronized ByteBuffer[] buffers() {
    return buffers;
  }

  // An arena refuses to close during a force, so the two exclude each other.

  synchronized void force(long bytes) throws IOException {
    try {
      for (int i = 0; i < Math.min(buffers.length, Memory.chunkCount(bytes)); i++) {
        ((MappedByteBuffer) buffers[i]).force(0, Memory.chunkSize(bytes, i));
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  synchronized void release() {
    if (arena != null) {
      Jdk.close(arena);
    } else if (confined) {
      Arrays.stream(buffers).forEach(Jdk::unmap);
    }
    buffers = new ByteBuffer[0];
  }
}
