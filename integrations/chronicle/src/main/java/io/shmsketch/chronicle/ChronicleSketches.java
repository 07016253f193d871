package io.shmsketch.chronicle;

import io.shmsketch.KeyAccess;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.MappedBytes;
import net.openhft.chronicle.bytes.MappedFile;
import net.openhft.chronicle.bytes.RandomDataInput;

/**
 * Connects sketches to Chronicle Bytes: as the source of a key, as the memory that a sketch lives
 * in, and as the target of an export.
 *
 * <p>Releasing or closing a store does not take the memory from an open sketch. A file stays mapped
 * until a garbage collection after the sketch is closed. A native store that you still hold is
 * yours again as soon as the sketch is closed: as with any Chronicle memory, do not free it while
 * other threads may be in a call.
 */
public final class ChronicleSketches {
  /**
   * Reads a key in place from any {@code Bytes} or {@code BytesStore}, as in {@code
   * filter.add(bytes, bytes.readPosition(), bytes.readRemaining(), KEYS)}. Passing only the {@code
   * Bytes}, which is a {@code CharSequence}, gives the same key, but copies it.
   */
  public static final KeyAccess<RandomDataInput> KEYS = new BytesAccess();

  private ChronicleSketches() {}

  /**
   * Creates an empty sketch at an offset of a native {@code BytesStore}, of {@code Bytes} with a
   * fixed capacity, or of {@code MappedBytes}. See {@link SketchSpec#format(ByteBuffer)}.
   */
  public static <T extends Sketch> T format(
      SketchSpec<T> spec, BytesStore<?, ?> store, long offset) {
    ((Spec<T>) spec).requireFixedSize(); // Mapping may lengthen the file, so this comes first.
    Memory memory = memoryAt(store, offset, spec.sizeInBytes());
    try {
      return ((Spec<T>) spec).format(memory);
    } catch (RuntimeException e) {
      memory.close();
      throw e;
    }
  }

  /**
   * Opens the sketch at an offset, taking its parameters from there. A sketch file holds one at
   * offset 0. A read-only mapping gives a read-only handle.
   *
   * @throws SketchFormatException if there is no whole sketch
   * @throws SpecMismatchException if it is not a {@code type}
   */
  public static <T extends Sketch> T attach(BytesStore<?, ?> store, long offset, Class<T> type)
      throws SketchFormatException {
    long available =
        FileRegion.fileOf(store).map(MappedFile::actualSize).orElseGet(store::realCapacity)
            - offset;
    if (available < Header.BYTES) {
      throw new SketchFormatException("not a sketch: there is no room for one at offset " + offset);
    }
    Header header;
    Memory start = memoryAt(store, offset, Header.BYTES);
    try {
      header = Header.parse(start);
    } finally {
      start.close();
    }
    header.requireAtLeast(available);
    header.spec().requireFixedSize();
    Memory memory = memoryAt(store, offset, header.length());
    try {
      return header.open(memory, type);
    } catch (SketchFormatException | RuntimeException e) {
      memory.close();
      throw e;
    }
  }

  private static Memory memoryAt(BytesStore<?, ?> store, long offset, long size) {
    Optional<MappedFile> file = FileRegion.fileOf(store);
    if (file.isEmpty()) {
      return NativeRegion.reserve(store, offset, size);
    }
    long start = store instanceof MappedBytes ? 0 : store.start();
    NativeRegion.requireRoom(offset, size, start, store.capacity());
    return FileRegion.map(file.get(), offset, size);
  }

  /** Appends an export of the sketch at the write position. See {@link Sketch#writeTo}. */
  public static void writeTo(Sketch sketch, Bytes<?> out) throws IOException {
    if (out.writeRemaining() < sketch.sizeInBytes()) {
      throw new IllegalArgumentException(
          "the export needs "
              + sketch.sizeInBytes()
              + " bytes, but there is room for "
              + out.writeRemaining());
    }
    sketch.writeTo(out.outputStream());
  }

  /** Imports the export at the read position, and moves past it. See {@link Sketch#readFrom}. */
  public static <T extends Sketch> T readFrom(Bytes<?> in, Class<T> type) throws IOException {
    long position = in.readPosition();
    try {
      return Sketch.readFrom(in.inputStream(), type);
    } catch (IOException | RuntimeException e) {
      in.readPosition(position);
      throw e;
    }
  }
}
