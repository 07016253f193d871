package io.shmsketch.membership;

import static io.shmsketch.membership.BlockShape.NIBBLES;
import static io.shmsketch.membership.BlockShape.PAIR;
import static io.shmsketch.membership.BlockShape.QUAD;

import io.shmsketch.Health;
import io.shmsketch.KeyAccess;
import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.Attachment;
import io.shmsketch.internal.BufferAccess;
import io.shmsketch.internal.Header;
import io.shmsketch.internal.KeyGroups;
import io.shmsketch.internal.Memory;
import io.shmsketch.internal.Spec;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * A cache-blocked Bloom filter of 4-bit counters. It never refuses a key, and it merges. A counter
 * that reaches 15 stays there, so a key added that often can no longer be removed. An update cut
 * short by a kill leaves some counters too high, never too low.
 */
public final class CountingBloomFilter extends RemovableFilter implements Mergeable {
  /*
   * Each word changes by one CAS, since a fetch-add would carry into the next counter. Two draws
   * that pick the same counter count once, for add and remove alike.
   */

  private final double fpp;
  private final BlockShape shape;

  CountingBloomFilter(Attachment attachment, CountingBloomLayout layout) {
    super(attachment);
    this.fpp = layout.fpp();
    this.shape = layout.shape();
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys in it.
   */
  public static SketchSpec<CountingBloomFilter> spec(long capacity, double fpp) {
    return Spec.of(CountingBloomLayout.sized(capacity, fpp));
  }

  /** Returns an upper bound on the copies of a key, where 15 means 15 or more. */
  public final int approximateCount(long key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for text. */
  public final int approximateCount(CharSequence key) {
    return countHash(hasher.hash(key));
  }

  /** As {@link #approximateCount(long)}, for an array. */
  public final int approximateCount(byte[] key) {
    return approximateCount(key, 0, key.length);
  }

  /** As {@link #approximateCount(long)}, for a range of an array. */
  public final int approximateCount(byte[] key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a buffer's remaining bytes. */
  public final int approximateCount(ByteBuffer key) {
    return approximateCount(key, key.position(), key.remaining());
  }

  /** As {@link #approximateCount(long)}, for an absolute range of a buffer. */
  public final int approximateCount(ByteBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a whole Agrona buffer. */
  public final int approximateCount(DirectBuffer key) {
    return approximateCount(key, 0, key.capacity());
  }

  /** As {@link #approximateCount(long)}, for a range of an Agrona buffer. */
  public final int approximateCount(DirectBuffer key, int offset, int length) {
    return approximateCount(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #approximateCount(long)}, for a range of any other buffer. */
  public final <S> int approximateCount(S key, long offset, long length, KeyAccess<S> access) {
    return countHash(hasher.hash(key, offset, length, access));
  }

  @Override
  public Statistics statistics() {
    return occupancy(Occupancy.ALL).statistics(fpp);
  }

  @Override
  public Health health() {
    return occupancy(Occupancy.SAMPLE).health(fpp);
  }

  @Override
  public void merge(Sketch other) {
    Memory source = beforeMerge(other, CountingBloomFilter.class).memory;
    for (long offset = Header.BYTES; offset < memory.size(); offset += Long.BYTES) {
      long counts = source.getOpaque(offset);
      long seen = memory.getOpaque(offset);
      while (counts != 0 && !memory.compareAndSet(offset, seen, Nibbles.sum(seen, counts))) {
        seen = memory.getOpaque(offset);
      }
    }
  }

  private Occupancy occupancy(long maxBlocks) {
    memory.requireOpen();
    return Occupancy.measure(
        shape,
        NIBBLES,
        maxBlocks,
        word -> Long.bitCount(Nibbles.nonZero(memory.getPlain(Header.BYTES + word * Long.BYTES))));
  }

  @Override
  void prefetch(KeyGroups group) {
    shape.prefetch(memory, Header.BYTES, 1, group, shape.partitions());
  }

  @Override
  boolean containsHash(long hash) {
    memory.refresh();
    return holds(hash);
  }

  @Override
  boolean addHash(long hash) {
    step(hash, true);
    return true;
  }

  @Override
  boolean removeHash(long hash) {
    if (!holds(hash)) {
      return false;
    }
    step(hash, false);
    return true;
  }

  private boolean holds(long hash) {
    if (shape.partitions() > 1) {
      return holdsInEach(hash);
    }
    return (shape.words() == PAIR ? empty(0, hash, PAIR) : empty(0, hash, QUAD)) == 0;
  }

  private boolean holdsInEach(long hash) {
    long empty = 0;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      empty |= empty(partition, BlockShape.hashIn(partition, hash), PAIR);
    }
    return empty == 0;
  }

  /** Returns zero if none of the key's counters in its block is. */
  private long empty(int partition, long hash, int words) {
    long block = Header.BYTES + shape.offset(partition, hash, words);
    long empty = 0;
    for (int word = 0; word < words; word++) {
      empty |=
          BlockShape.cells(hash, word, words, NIBBLES)
              & ~Nibbles.nonZero(memory.getPlain(block + word * 8L));
    }
    return empty;
  }

  private void step(long hash, boolean up) {
    if (shape.partitions() > 1) {
      for (int partition = 0; partition < shape.partitions(); partition++) {
        stepBlock(partition, BlockShape.hashIn(partition, hash), PAIR, up);
      }
    } else if (shape.words() == PAIR) {
      stepBlock(0, hash, PAIR, up);
    } else {
      stepBlock(0, hash, QUAD, up);
    }
  }

  private void stepBlock(int partition, long hash, int words, boolean up) {
    long block = Header.BYTES + shape.offset(partition, hash, words);
    for (int word = 0;
        word < words;
        word += 2) { // both loads first: a load waits for a CAS before it
      long offset = block + word * 8L;
      long first = memory.getPlain(offset);
      long second = memory.getPlain(offset + 8);
      stepWord(offset, first, BlockShape.cells(hash, word, words, NIBBLES), up);
      stepWord(offset + 8, second, BlockShape.cells(hash, word + 1, words, NIBBLES), up);
    }
  }

  private void stepWord(long offset, long seen, long counters, boolean up) {
    while (!memory.compareAndSet(
        offset, seen, up ? Nibbles.increment(seen, counters) : Nibbles.decrement(seen, counters))) {
      seen = memory.getOpaque(offset);
    }
  }

  private int countHash(long keyHash) {
    int least = Nibbles.MAX;
    for (int partition = 0; partition < shape.partitions(); partition++) {
      long hash = BlockShape.hashIn(partition, keyHash);
      long block = Header.BYTES + shape.offset(partition, hash, shape.words());
      for (int word = 0; word < shape.words(); word++) {
        long counters = BlockShape.cells(hash, word, shape.words(), NIBBLES);
        least = Math.min(least, Nibbles.least(memory.getOpaque(block + word * 8L), counters));
      }
    }
    return least;
  }
}
