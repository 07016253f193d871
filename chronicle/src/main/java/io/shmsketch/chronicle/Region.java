package io.shmsketch.chronicle;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.MappedBytes;
import net.openhft.chronicle.bytes.MappedFile;
import net.openhft.chronicle.core.io.ReferenceOwner;
import org.jspecify.annotations.Nullable;

/** A reserved range of Chronicle's native memory, as the home of a sketch. */
final class Region implements Backing {
  private static final Cleaner CLEANER = Cleaner.create();

  private final BytesStore<?, ?> store;
  private final ReferenceOwner owner;
  private final @Nullable Path file;
  private final List<Object> anchors = new ArrayList<>();

  private Region(BytesStore<?, ?> store, ReferenceOwner owner, @Nullable Path file) {
    this.store = store;
    this.owner = owner;
    this.file = file;
  }

  /** Returns the offset after the last byte that exists. */
  static long end(BytesStore<?, ?> home) {
    return home instanceof MappedBytes mapped
        ? mapped.mappedFile().actualSize()
        : home.realCapacity();
  }

  static Memory reserve(BytesStore<?, ?> home, long offset, long size) {
    Checks.inRange("offset", offset, 0, home.capacity() - 1);
    Region region =
        home instanceof MappedBytes mapped ? inFile(mapped.mappedFile(), offset) : inMemory(home);
    try {
      boolean readOnly = home instanceof MappedBytes mapped && mapped.isBackingFileReadOnly();
      return new Memory(region.buffers(offset, size, readOnly), region);
    } catch (RuntimeException e) {
      region.store.release(region.owner);
      throw e;
    }
  }

  private static Region inFile(MappedFile file, long offset) {
    ReferenceOwner owner = ReferenceOwner.temporary("shmsketch");
    try {
      return new Region(
          file.acquireByteStore(owner, offset - offset % file.chunkSize()),
          owner,
          file.file().toPath());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Region inMemory(BytesStore<?, ?> home) {
    if (!home.isDirectMemory() || (home instanceof Bytes<?> bytes && bytes.isElastic())) {
      throw new IllegalArgumentException(
          "a sketch needs native memory that does not move: not heap or elastic Bytes");
    }
    ReferenceOwner owner = ReferenceOwner.temporary("shmsketch");
    BytesStore<?, ?> store = Objects.requireNonNull(home.bytesStore());
    store.reserve(owner);
    return new Region(store, owner, null);
  }

  private ByteBuffer[] buffers(long offset, long size, boolean readOnly) {
    if (offset < store.start() || size > store.realCapacity() - offset) {
      throw new IllegalArgumentException(
          "the sketch needs %d contiguous bytes at offset %d, but the store or its mapped chunk ends at %d"
              .formatted(size, offset, store.realCapacity()));
    }
    ByteBuffer[] buffers = new ByteBuffer[Memory.chunkCount(size)];
    for (int i = 0; i < buffers.length; i++) {
      long address = store.addressForRead(offset) + (long) i * Memory.CHUNK_BYTES;
      BytesStore<?, ?> pointer = BytesStore.wrap(address, Memory.chunkSize(size, i));
      ByteBuffer buffer =
          pointer.toTemporaryDirectByteBuffer(); // it and its slices keep the pointer reachable
      anchors.add(pointer);
      buffers[i] = readOnly ? buffer.asReadOnlyBuffer() : buffer;
    }
    return buffers;
  }

  @Override
  public void force(long bytes) throws IOException {
    if (file != null) {
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        channel.force(false);
      }
    }
  }

  /**
   * The last reservation frees the memory, so one that may be the last waits until no thread can
   * hold a buffer. A mapping's always may be, because Chronicle drops its own in the background.
   */
  @Override
  public void release() {
    if (file == null && store.refCount() > 1) {
      store.release(owner);
    } else {
      AtomicInteger reachable = new AtomicInteger(anchors.size());
      for (Object anchor : anchors) {
        CLEANER.register(
            anchor,
            () -> {
              if (reachable.decrementAndGet() == 0) {
                store.release(owner);
              }
            });
      }
    }
    anchors.clear();
  }
}
