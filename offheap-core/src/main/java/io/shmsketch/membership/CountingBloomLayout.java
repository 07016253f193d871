package io.shmsketch.membership;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.SketchType;

/** The size of a counting Bloom filter, whose body is blocks with four bits for each cell. */
record CountingBloomLayout(long capacity, double fpp, BlockShape shape)
    implements BlockBody<CountingBloomFilter> {
  /** A word has only 16 cells, so keeping a key in two or four words costs more space. */
  private static final double OVERHEAD = 1.9;

  static final SketchType<CountingBloomFilter> TYPE =
      new SketchType<>(
          "counting-bloom",
          CountingBloomFilter.class,
          words ->
              new CountingBloomLayout(
                  words[0], Double.longBitsToDouble(words[1]), BlockShape.decode(words, 2)),
          options -> CountingBloomFilter.spec(options.integer("capacity"), options.real("fpp")));

  CountingBloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  static CountingBloomLayout sized(long capacity, double fpp) {
    return new CountingBloomLayout(
        capacity, fpp, BlockSizing.choose(capacity, fpp, BlockShape.NIBBLES, OVERHEAD));
  }

  @Override
  public SketchType<CountingBloomFilter> type() {
    return TYPE;
  }

  @Override
  public CountingBloomFilter attach(Attachment attachment) {
    return new CountingBloomFilter(attachment, this, true);
  }
}
