package io.shmsketch.membership;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BlockSizing;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/** The size of a Bloom filter, whose body is blocks with one bit for each cell. */
record BloomLayout(long capacity, double fpp, BlockShape shape) implements BlockBody<BloomFilter> {
  static final TypeDescriptor<BloomFilter> TYPE =
      new TypeDescriptor<>(
          "bloom",
          BloomFilter.class,
          words ->
              new BloomLayout(
                  words[0], Double.longBitsToDouble(words[1]), BlockShape.decode(words, 2)),
          List.of(CommonOptions.CAPACITY, CommonOptions.FPP),
          options ->
              BloomFilter.spec(
                  options.integer(CommonOptions.CAPACITY), options.real(CommonOptions.FPP)),
          keys -> BloomFilter.spec(keys, 0.01));

  BloomLayout {
    BlockSizing.check(capacity, fpp);
  }

  static BloomLayout sized(long capacity, double fpp) {
    return new BloomLayout(capacity, fpp, BlockSizing.chooseForBits(capacity, fpp));
  }

  @Override
  public TypeDescriptor<BloomFilter> type() {
    return TYPE;
  }

  @Override
  public BloomFilter attach(Attachment attachment) {
    return new BloomFilter(attachment, this, true);
  }
}
