package io.shmsketch.internal.kernel.fuse;

import io.shmsketch.internal.key.Hashes;

/**
 * Finds a key's cells and fingerprint in a shard of a {@link FuseShape}, with all that does not
 * depend on the key worked out beforehand. These formulas are part of the file format. A key's
 * cells come from its hash times the shard's multiplier, which is called {@code mixed} here.
 */
final class FuseCells {
  private final long firstCells;
  private final int segmentLength;
  private final int segmentMask;
  private final int bits;
  private final int wideCells;
  private final int fingerprintShift;

  FuseCells(FuseShape shape) {
    this.firstCells = (long) shape.segments() << shape.segmentBits();
    this.segmentLength = 1 << shape.segmentBits();
    this.segmentMask = segmentLength - 1;
    this.bits = shape.bits();
    this.wideCells = shape.wideCells();
    this.fingerprintShift = Long.SIZE - 1 - bits;
  }

  int first(long mixed) {
    return (int) (((mixed >>> Integer.SIZE) * firstCells) >>> Integer.SIZE);
  }

  int second(long mixed, int first) {
    return (first + segmentLength) ^ ((int) mixed & segmentMask);
  }

  int third(long mixed, int first) {
    return (first + 2 * segmentLength) ^ (((int) mixed >>> Short.SIZE) & segmentMask);
  }

  /** Returns a wide fingerprint. Any other is this without its top bit. */
  long fingerprint(long hash) {
    return (hash * Hashes.GOLDEN) >>> fingerprintShift;
  }

  /** Returns the width of a cell. A key's fingerprint is as wide as its third cell. */
  int width(int cell) {
    return wideCells == 0 ? bits : bits + ((cell - wideCells) >>> (Integer.SIZE - 1));
  }

  /** Returns where a cell starts in its shard. Cells are packed from the lowest bit of a word. */
  long bitOffset(int cell) {
    long narrow = (long) cell * bits;
    int past = cell - wideCells; // The lesser of the two, without a branch to mispredict.
    return wideCells == 0 ? narrow : narrow + wideCells + (past & (past >> (Integer.SIZE - 1)));
  }
}
