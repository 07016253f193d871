package io.shmsketch.internal.legacy;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.SharedClock;
import org.agrona.BitUtil;

/** An exact table of release 2, whose entries can be listed and nothing more. */
public interface OldTable {
  /** Receives a key that is alive, with its number and its deadline. */
  interface Visitor {
    void visit(byte[] key, long number, long deadline);
  }

  /** The layout of such a table at given parameters. */
  interface Shape {
    long bodyBytes();

    OldTable attach(Memory memory, long body, long seed, KeyHasher hasher);
  }

  /** Returns the shape of a table whose keys live so long, or for ever if that is 0. */
  static Shape shape(long capacity, long lifeMillis, int maxKeyBytes) {
    return lifeMillis == 0
        ? new OldBuckets.Shape(capacity, maxKeyBytes)
        : new OldRing.Shape(capacity, lifeMillis, maxKeyBytes);
  }

  void forEach(Visitor visitor);

  SharedClock time();

  /**
   * Passes an entry on, unless its value word says that the key was removed. That word has a number
   * above a mark of no meaning here, and a <em>band</em> of two bits supplies the number's top.
   */
  static void pass(Visitor visitor, byte[] key, long word, long band, long deadline) {
    if ((word & ~1) != Long.MIN_VALUE) {
      visitor.visit(key, (word >> 1) + (band << 62), deadline);
    }
  }

  static long padded(long bytes) {
    return BitUtil.align(bytes, Long.BYTES);
  }

  static SketchDamagedException damaged() {
    return new SketchDamagedException("a key is not where its hash leads");
  }
}
