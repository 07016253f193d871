package io.shmsketch.internal.kernel.growing;

import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.BloomBits;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;

/** A layer that is a plain Bloom filter. */
record BloomLayer(BloomBits bits, boolean large) implements Layer {
  record Shape(BlockShape blocks) implements LayerShape {
    @Override
    public long pack() {
      return blocks.pack();
    }

    @Override
    public long bytes() {
      return blocks.bytes();
    }

    @Override
    public Layer at(Memory memory, long base) {
      return new BloomLayer(new BloomBits(memory, base, blocks), Memory.dwarfsCache(bytes()));
    }
  }

  @Override
  public boolean contains(long hash) {
    return bits.contains(hash);
  }

  @Override
  public Outcome add(long hash) {
    return bits.add(hash) ? Outcome.WON : Outcome.PRESENT;
  }

  @Override
  public boolean prefetch(long hash) {
    if (large) {
      bits.prefetch(hash);
    }
    return large;
  }

  /** {@inheritDoc} An absent key seldom gets past an older layer's first block. */
  @Override
  public void prefetch(KeyGroups group, boolean newest) {
    bits.prefetch(group, newest ? bits.shape().partitions() : 1);
  }

  @Override
  public Occupancy occupancy() {
    return bits.occupancy(Occupancy.ALL);
  }

  @Override
  public void copyTo(Memory target, long offset) {
    new BloomBits(target, offset, bits.shape()).copy(bits);
  }
}
