package io.shmsketch.chronicle;

import io.shmsketch.internal.memory.Backing;
import io.shmsketch.internal.memory.Memory;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.core.io.ReferenceOwner;

/**
 * A range of Chronicle's native memory, as the home of a sketch. Chronicle frees such memory when
 * its last reservation is released, so the sketch holds one while any thread can reach its bytes.
 */
final class NativeRegion implements Backing {
  private static final Cleaner CLEANER = Cleaner.create();

  private final BytesStore<?, ?> store;
  private final ReferenceOwner owner = ReferenceOwner.temporary("shmsketch");

  /** One object for each buffer, which stays reachable as long as that buffer or a slice of it. */
  private final List<Object> anchors = new ArrayList<>();

  private NativeRegion(BytesStore<?, ?> store) {
    this.store = store;
    store.reserve(owner);
  }

  static Memory reserve(BytesStore<?, ?> home, long offset, long size) {
    if (!home.isDirectMemory() || (home instanceof Bytes<?> bytes && bytes.isElastic())) {
      throw new IllegalArgumentException(
          "a sketch needs native memory that does not move: not heap or elastic Bytes");
    }
    NativeRegion region = new NativeRegion(Objects.requireNonNull(home.bytesStore()));
    try {
      requireRoom(offset, size, region.store.start(), region.store.realCapacity());
      return new Memory(region.buffers(offset, size), region);
    } catch (RuntimeException e) {
      region.store.release(region.owner);
      throw e;
    }
  }

  /** Checks that a sketch fits between the start and the end of a store. */
  static void requireRoom(long offset, long size, long start, long end) {
    if (offset < start || size > end - offset) {
      throw new IllegalArgumentException(
          "the sketch needs %d contiguous bytes at offset %d, but the store runs from %d to %d"
              .formatted(size, offset, start, end));
    }
  }

  private ByteBuffer[] buffers(long offset, long size) {
    ByteBuffer[] buffers = new ByteBuffer[Memory.chunkCount(size)];
    for (int i = 0; i < buffers.length; i++) {
      long address = store.addressForRead(offset) + (long) i * Memory.CHUNK_BYTES;
      BytesStore<?, ?> pointer = BytesStore.wrap(address, Memory.chunkSize(size, i));
      buffers[i] = pointer.toTemporaryDirectByteBuffer();
      anchors.add(pointer);
    }
    return buffers;
  }

  /** A reservation that would free the memory waits until no thread can hold a buffer. */
  @Override
  public void release() {
    if (store.refCount() > 1) {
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
