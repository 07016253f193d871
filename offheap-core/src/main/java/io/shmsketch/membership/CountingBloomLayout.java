package io.shmsketch.membership;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.kernel.bloom.Nibbles;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The size of a counting Bloom filter, whose body is blocks with four bits for each cell. */
record CountingBloomLayout(long capacity, double fpp, BlockShape shape)
    implements BlockBody<CountingBloomFilter> {
  /** A word has only 16 cells, so keeping a key in two or four words costs more space. */
  private static final double OVERHEAD = 1.9;

  static final TypeDescriptor<CountingBloomFilter> TYPE =
      new TypeDescriptor<>(
          "counting-bloom",
          CountingBloomFilter.class,
          words ->
              new CountingBloomLayout(
                  words[0], Double.longBitsToDouble(words[1]), BlockShape.decode(words, 2)),
          List.of(CommonOptions.CAPACITY, CommonOptions.FPP),
          options ->
              CountingBloomFilter.spec(
                  options.integer(CommonOptions.CAPACITY), options.real(CommonOptions.FPP)),
          keys -> CountingBloomFilter.spec(keys, 0.01));

  CountingBloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  static CountingBloomLayout sized(long capacity, double fpp) {
    return new CountingBloomLayout(
        capacity, fpp, BlockSizing.choose(capacity, fpp, Nibbles.COUNT, OVERHEAD));
  }

  @Override
  public TypeDescriptor<CountingBloomFilter> type() {
    return TYPE;
  }

  @Override
  public CountingBloomFilter attach(Attachment attachment) {
    return new CountingBloomFilter(attachment, this, true);
  }
}
