package io.shmsketch.internal.type;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.internal.format.CrashEffect;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.memory.Memory;
import java.util.List;

/**
 * One structure's binary layout at given parameters. Implementations are records that validate in
 * their constructor, because a file's header can hold any values. The body starts at {@link
 * Header#BYTES}, and offsets count from the start of the header.
 */
public interface Layout<T extends Sketch> {
  SketchType<T> type();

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

  /** Returns whether the structure adds to its length in use, through {@link Growth}. */
  default boolean grows() {
    return false;
  }
}
