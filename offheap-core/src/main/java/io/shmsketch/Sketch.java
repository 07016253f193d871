package io.shmsketch;

import io.shmsketch.internal.type.Provider;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;
import org.agrona.concurrent.EpochClock;

/**
 * A handle on a structure in direct or mapped memory. Any number of threads may use one handle, and
 * any number of handles, in any processes, may use the same memory.
 *
 * <p>A key is a sequence of at most {@link #MAX_KEY_BYTES} bytes. A {@code long} is its 8
 * little-endian bytes and a {@code CharSequence} its UTF-8 bytes, so all key types agree. The empty
 * key is a key; null throws. No call moves a buffer's position.
 *
 * <p>An update throws {@link SketchRetiredException} once the sketch has been replaced or deleted
 * or its file has been removed, and {@link UnsupportedOperationException} on a read-only handle. A
 * handle from a store or file goes on working when its sketch is resized or compacted.
 */
public interface Sketch extends AutoCloseable {
  /** The length of the longest key: 1 MiB. */
  int MAX_KEY_BYTES = 1 << 20;

  /** The newest version of the file format that this release reads and writes. */
  int FORMAT_VERSION = 3;

  /**
   * Imports an export, or the content of a sketch file, into new direct memory.
   *
   * @throws SketchFormatException if the bytes are not one whole sketch
   * @throws SpecMismatchException if the sketch is not a {@code type}
   */
  static <T extends Sketch> T fromBytes(byte[] bytes, Class<T> type) throws SketchFormatException {
    return Provider.read(bytes, type);
  }

  /** As {@link #fromBytes}, for any size. Reads one sketch and leaves the stream open. */
  static <T extends Sketch> T readFrom(InputStream in, Class<T> type) throws IOException {
    return Provider.read(in, type);
  }

  /** Returns the parameters that this sketch was created with. */
  SketchSpec<?> spec();

  /** Returns the size now. Only that of a sketch that grows differs from its spec's. */
  long sizeInBytes();

  /** Returns when the snapshot began that this sketch is, or was restored from. */
  Optional<Instant> snapshotTime();

  /**
   * Returns a view that reads {@code clock}, as {@link SketchSpec#onEventTime} describes, or this
   * handle if nothing in the sketch expires. Closing either closes both.
   */
  default Sketch withClock(EpochClock clock) {
    return this;
  }

  /** Measures the sketch. This may read all of it. */
  Statistics statistics();

  /** Returns whether the sketch still gives the accuracy asked for. Cheap at any size. */
  Health health();

  /** Returns false once this handle is closed, or its sketch is replaced, deleted or removed. */
  boolean isLive();

  /** Returns whether this handle refuses updates. */
  boolean isReadOnly();

  /**
   * Exports a checksummed copy, without blocking writers. It holds every update that returned
   * before this call, and takes as much direct memory again while it is made.
   *
   * @throws IllegalStateException if the sketch is too large for an array; use {@link #writeTo}
   */
  byte[] toByteArray();

  /** As {@link #toByteArray}, for any size. Leaves the stream open. */
  void writeTo(OutputStream out) throws IOException;

  /** Checks the header, the checksum if there is one, and the structure's invariants. */
  void verify() throws SketchFormatException;

  /**
   * Lets another thread update a {@link SketchSpec#singleWriter single-writer} sketch. The first
   * thread to update one is its writer, until that thread calls this or ends. On any other thread,
   * or any other sketch, this does nothing.
   */
  void releaseWriter();

  /** Takes every page fault now, rather than on the hot path. Changes nothing. */
  void preTouch();

  /**
   * Writes updates to the storage device, if the sketch is in a file. This matters only to a
   * machine crash: other processes see an update at once, and a process crash loses nothing.
   */
  void flush() throws IOException;

  /**
   * Closes this handle. Threads still using it get an {@link IllegalStateException}. A store gives
   * one handle to all who open a name, and that stays open until each of those opens has had its
   * close, or the store is closed.
   */
  @Override
  void close();
}
