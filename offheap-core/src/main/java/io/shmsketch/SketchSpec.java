package io.shmsketch;

import io.shmsketch.internal.type.Provider;
import java.nio.ByteBuffer;
import java.util.Map;
import org.agrona.concurrent.AtomicBuffer;

/**
 * The validated parameters of a sketch, as an immutable value. Get one from a structure's static
 * {@code spec} method; do not implement this interface.
 *
 * @param <T> the structure
 */
public interface SketchSpec<T extends Sketch> {
  /** The size of the largest sketch: 1 TiB. */
  long MAX_SIZE_IN_BYTES = 1L << 40;

  /**
   * Reads what {@link #toByteArray} returned.
   *
   * @throws SketchFormatException if the bytes are anything else
   */
  static SketchSpec<?> fromBytes(byte[] bytes) throws SketchFormatException {
    return Provider.readSpec(bytes);
  }

  /** Returns the description of the structure. */
  SketchType<T> type();

  /** Returns the name of the structure, such as {@code bloom}. */
  String typeName();

  /** Returns the parameters by name: those asked for, then those derived from them. */
  Map<String, Number> parameters();

  /** Returns those of the {@link #parameters} that were asked for. */
  Map<String, Number> askedParameters();

  /** Returns the length in bytes of the longest key that a sketch of this spec accepts. */
  int maxKeyBytes();

  /**
   * Checks that a sketch of {@code source} has what it takes to be merged into one of this spec.
   *
   * @throws SpecMismatchException if a field differs
   */
  void requireMerges(SketchSpec<?> source);

  /** Returns this spec as a few bytes, to send to another process. */
  byte[] toByteArray();

  /** Returns what a sketch of this spec promises, as a phrase for people. */
  String accuracy();

  /** Returns the size of the sketch, header included. */
  long sizeInBytes();

  /** Returns the seed of the key hash. A spec whose sketches each draw their own returns 0. */
  long seed();

  /** Returns the form of key that the sketch declares. */
  KeyType keyType();

  /**
   * Returns this spec with another seed. Use a secret one where adversaries choose the keys. Only
   * sketches with equal seeds merge.
   */
  SketchSpec<T> withSeed(long seed);

  /** Returns this spec, declaring that its keys are {@link KeyType#TEXT}. */
  SketchSpec<T> textKeys();

  /** Returns this spec, declaring that its keys are {@link KeyType#LONG}. */
  SketchSpec<T> longKeys();

  /**
   * Returns this spec for a sketch that only one thread of one process updates at a time, which
   * makes updates faster. Any number of threads and processes may still read it. A second writable
   * open of its file is refused, as is an update from a second thread; see {@link
   * Sketch#releaseWriter}.
   */
  SketchSpec<T> singleWriter();

  /** Returns whether this spec is for a {@link #singleWriter}. */
  boolean isSingleWriter();

  /**
   * Returns this spec of an exact table or a map with a limit on the size to which it grows. At the
   * limit only new keys are refused.
   *
   * @throws IllegalArgumentException for any other type
   */
  SketchSpec<T> withSizeLimit(long bytes);

  /**
   * Returns this spec for a sketch that never reads the system clock, as suits a replay or a test.
   * Its time comes only from the clocks that {@code withClock} gives to its handles, which may show
   * any millisecond from 1970 to 2099. A handle with no clock has the time of the latest update.
   *
   * <p>Without this, a handle with no clock reads the system's. One with a clock may be in the
   * past, but while it is ahead of the system clock its calls throw {@link IllegalStateException}
   * and change nothing. In both cases only an update moves a sketch's time, and never backwards.
   *
   * @throws IllegalArgumentException unless the spec {@link #hasTime}
   */
  SketchSpec<T> onEventTime();

  /** Returns whether this spec is {@link #onEventTime}. */
  boolean isOnEventTime();

  /** Returns whether what a sketch of this spec holds can expire. */
  boolean hasTime();

  /** Creates an empty sketch in direct memory of its own. */
  T allocateDirect();

  /**
   * Creates an empty sketch in the {@link #sizeInBytes} bytes from the buffer's position, erasing
   * them. Nobody may attach until this returns. The buffer must be direct and aligned to 8 bytes;
   * alignment to 64 is faster.
   */
  T format(ByteBuffer buffer);

  /** As {@link #format(ByteBuffer)}, from index 0 of a buffer that wraps a direct one. */
  T format(AtomicBuffer buffer);

  /**
   * Opens the sketch at the buffer's position. A read-only buffer gives a read-only handle.
   *
   * @throws SketchFormatException if the buffer holds no whole sketch
   * @throws SpecMismatchException if the sketch has another spec
   */
  T attach(ByteBuffer buffer) throws SketchFormatException;

  /** As {@link #attach(ByteBuffer)}, at index 0 of a buffer that wraps a direct one. */
  T attach(AtomicBuffer buffer) throws SketchFormatException;
}
