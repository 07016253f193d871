package io.shmsketch.internal.type;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.memory.Memory;
import java.util.List;
import java.util.Optional;

/**
 * One structure's binary layout at given parameters. Implementations are records that validate in
 * their constructor, because a file's header can hold any values. The body starts at {@link
 * Header#BYTES}, and offsets count from the start of the header.
 */
public interface Layout<T extends Sketch> {
  TypeDescriptor<T> type();

  /** Returns which of its type's layouts this is, counting from 1. */
  default int version() {
    return 1;
  }

  /**
   * Returns the newest layout of this type, at the same parameters. A handle on an older layout is
   * only read, and copies itself into the newest one.
   */
  default Layout<T> upgraded() {
    return this;
  }

  /**
   * Returns the layout of the same sketch at another capacity, if this type holds its keys and so
   * can be resized. Its handle must then override {@link Handle#copyEntriesTo}.
   *
   * @throws IllegalArgumentException if the capacity is out of range
   */
  default Optional<Layout<T>> withCapacity(long capacity) {
    return Optional.empty();
  }

  /** Returns this layout with a limit on its size, if it is a table. */
  default Optional<Layout<T>> withSizeLimit(long bytes) {
    return Optional.empty();
  }

  /**
   * Returns this layout as it is inside another sketch, where it cannot grow, or nothing if it
   * must.
   */
  default Optional<Layout<T>> fixed() {
    return grows() ? Optional.empty() : Optional.of(this);
  }

  /** Returns whether a sketch whose parameter has another value opens with this layout anyway. */
  default boolean tolerates(String parameter, Number existing) {
    return false;
  }

  /**
   * Returns whether a sketch of another type or other parameters merges into this one all the same.
   */
  default boolean absorbs(Layout<?> source) {
    return false;
  }

  /** Returns whether a merge goes key by key, so that the seed which places the keys is free. */
  default boolean mergesByKey() {
    return false;
  }

  /** Returns the values that the header stores, in order: those asked for come first. */
  List<Parameter> parameters();

  /** Returns the size of the body, a multiple of 8. */
  long bodyBytes();

  /** See {@link io.shmsketch.SketchSpec#accuracy}. */
  String accuracy();

  /** Returns a handle. Takes the same time at any size. */
  T attach(Attachment attachment);

  /** Turns a body of zeros into an empty structure. */
  default void initialize(Memory memory) {}

  default HashFunction hashFunction() {
    return HashFunction.XXH3_64;
  }

  /** Returns the length of the longest key accepted. */
  default int maxKeyBytes() {
    return Sketch.MAX_KEY_BYTES;
  }

  /** Returns the key type that the structure dictates, if it takes no other. */
  default KeyType keyType() {
    return KeyType.UNDECLARED;
  }

  default CrashEffect crashEffect() {
    return CrashEffect.NONE;
  }

  /** Returns whether what the structure holds can expire, so that it may be on event time. */
  default boolean hasTime() {
    return false;
  }

  /** Returns whether the structure adds to its length in use, through {@link Growth}. */
  default boolean grows() {
    return false;
  }
}
