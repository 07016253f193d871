package io.shmsketch.membership;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.SketchType;

/** The size of a Bloom filter, whose body is blocks with one bit for each cell. */
record BloomLayout(long capacity, double fpp, BlockShape shape) implements BlockBody<BloomFilter> {
  /** A faster shape may take this many times the cells of a classic Bloom filter. */
  private static final double OVERHEAD = 1.24;

  static final SketchType<BloomFilter> TYPE =
      new SketchType<>(
          "bloom",
          BloomFilter.class,
          words ->
              new BloomLayout(
                  words[0], Double.longBitsToDouble(words[1]), BlockShape.decode(words, 2)),
          options -> BloomFilter.spec(options.integer("capacity"), options.real("fpp")));

  BloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  static BloomLayout sized(long capacity, double fpp) {
    return new BloomLayout(
        capacity, fpp, BlockSizing.choose(capacity, fpp, BlockShape.BITS, OVERHEAD));
  }

  @Override
  public SketchType<BloomFilter> type() {
    return TYPE;
  }

  @Override
  public BloomFilter attach(Attachment attachment) {
    return new BloomFilter(attachment, this, true);
  }
}
