package io.shmsketch.keyed;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.chain.Chains;
import io.shmsketch.internal.chain.GrowingChains;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Nest;
import java.util.stream.LongStream;
import org.agrona.BitUtil;
import org.agrona.concurrent.EpochClock;

/**
 * The sketches of one map, each named by the address of its record in the hash table. Nothing here
 * keeps a handle, so going through a million sketches takes no lasting heap.
 *
 * <p>A record is published by one CAS, with an empty sketch in it. So racing creators agree on one
 * sketch, and a creator that is killed leaves either no key or an empty sketch. From then on the
 * sketch's own protocol applies.
 */
final class InnerSketches<T extends Sketch> {
  /** A body of zeros is an empty sketch. */
  private static final GrowingChains.Initializer EMPTY = (memory, offset, unused) -> {};

  final GrowingChains table;

  private final Nest<T> nest;
  private final int alignment;

  InnerSketches(GrowingChains table, Nest<T> nest, int alignment) {
    this.table = table;
    this.alignment = alignment;
    this.nest = nest;
  }

  InnerSketches<T> withClock(EpochClock clock) {
    return new InnerSketches<>(table, nest.withClock(clock), alignment);
  }

  long findOrAdd(KeyView key) {
    return Math.abs(table.findOrAdd(key, EMPTY, 0));
  }

  /** Returns a new handle. */
  T at(long record) {
    return nest.attach(table.memoryOf(record), bodyIn(table.valueOffset(record)), record);
  }

  /** Each memory of a table starts on a cache line of the file, so all processes agree on this. */
  private long bodyIn(long valueOffset) {
    return BitUtil.align(valueOffset, alignment);
  }

  /** Copies the keys that there were at the target's length, each sketch in its type's own way. */
  void copyTo(Memory target) {
    GrowingChains copy = table.emptyIn(target);
    GrowingChains.Initializer copier =
        (memory, offset, record) -> nest.copy(at(record), memory, bodyIn(offset));
    KeyView key = new KeyView();
    table.forEachWithin(
        target.size(), record -> copy.findOrAdd(table.keyFor(copy, record, key), copier, record));
  }

  void verify() {
    table.verify();
    table.forEach(record -> nest.verify(at(record)));
  }

  /**
   * Merges each of the source's sketches into the one of the same key. A merge may be refused for
   * its content, as when a filter would be full, so all are first tried on a copy.
   *
   * @param hasher checks and hashes this map's keys
   * @param beforeUpdate runs before each key is added
   */
  void merge(InnerSketches<?> source, KeyHasher hasher, Runnable beforeUpdate) {
    LongStream.Builder tried = LongStream.builder();
    Memory scratch = nest.newScratch();
    source.table.forEach(
        record -> {
          try (KeyView key = admit(source.table.keyOf(record), hasher)) {
            long own = table.find(key);
            T trial = own == Chains.NONE ? nest.blankIn(scratch) : nest.copyIn(scratch, at(own));
            ((Mergeable) trial).merge(source.at(record));
          }
          tried.add(record);
        });
    KeyView key = new KeyView();
    tried
        .build()
        .forEach(
            record -> {
              beforeUpdate.run();
              T own = at(findOrAdd(source.table.keyFor(table, record, key)));
              ((Mergeable) own).merge(source.at(record));
            });
  }

  private static KeyView admit(byte[] key, KeyHasher hasher) {
    try {
      return hasher.view(key, 0, key.length, BufferAccess.INSTANCE);
    } catch (IllegalArgumentException e) {
      throw new SpecMismatchException("cannot merge a key of the other map: " + e.getMessage());
    }
  }
}
