package io.shmsketch.internal.kernel.hll;

import io.shmsketch.internal.scratch.Scratch;
import io.shmsketch.internal.scratch.ScratchPool;
import java.util.Arrays;

/**
 * The registers, on the heap, that one sketch would have if it had seen the keys of several. Those
 * may have a higher precision, and the result is still exact. The bits that a lower precision drops
 * from a register's index become the leading bits of the rank. If any of them is set, they alone
 * decide the rank. Otherwise they add their number to it.
 */
public final class RegisterUnion extends Scratch implements RegisterSink {
  private static final ScratchPool<RegisterUnion> POOL = new ScratchPool<>(RegisterUnion::new);

  private long[] words = {};
  private int precision;
  private int droppedBits;
  private boolean keepsRanks;
  private int next;

  private RegisterUnion() {}

  /** Borrows an empty union, which the caller must close. */
  public static RegisterUnion borrow(int precision) {
    RegisterUnion union = POOL.borrow();
    union.precision = precision;
    if (union.words.length < union.wordCount()) {
      union.words = new long[union.wordCount()];
    }
    Arrays.fill(union.words, 0, union.wordCount(), 0);
    return union;
  }

  /**
   * Returns the sink for the registers of one more sketch, of at least this precision.
   *
   * @param keepsRanks whether its ranks come from other bits than its indices do at any precision,
   *     as in DataSketches, so that the dropped bits do not change them
   */
  public RegisterSink from(int sourcePrecision, boolean keepsRanks) {
    this.keepsRanks = keepsRanks;
    droppedBits = sourcePrecision - precision;
    next = 0;
    return this;
  }

  @Override
  public void add(long word, int lanes) {
    if (droppedBits == 0) {
      raise(next, word);
    } else {
      for (int lane = 0; lane < lanes; lane++) {
        fold(next + lane, Registers.get(word, lane));
      }
    }
    next += lanes;
  }

  private void fold(int index, int rank) {
    if (rank != 0) {
      int dropped = index << -droppedBits;
      int folded = dropped == 0 ? droppedBits + rank : Integer.numberOfLeadingZeros(dropped) + 1;
      raise(index >>> droppedBits, keepsRanks ? rank : folded);
    }
  }

  private void raise(int first, long ranks) {
    int word = first / Long.BYTES;
    words[word] = Registers.max(words[word], ranks << (first % Long.BYTES * Byte.SIZE));
  }

  public int precision() {
    return precision;
  }

  /** Returns a register's rank, kept within the possible ones even if a source was damaged. */
  int rank(int index) {
    return Math.min(
        Registers.maxRank(precision), Registers.get(words[index / Long.BYTES], index % Long.BYTES));
  }

  public void readInto(RegisterSink sink) {
    for (int word = 0; word < wordCount(); word++) {
      sink.add(words[word], Long.BYTES);
    }
  }

  /** Raises the registers of a sketch of this precision to at least these. */
  public void mergeInto(RegisterArray target) {
    for (int word = 0; word < wordCount(); word++) {
      target.raise(word * Long.BYTES, words[word]);
    }
  }

  private int wordCount() {
    return (1 << precision) / Long.BYTES;
  }
}
