package io.shmsketch.membership;

import static io.shmsketch.internal.kernel.bloom.BlockShape.LOW_BITS;

import io.shmsketch.Health;
import io.shmsketch.KeyAccess;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.kernel.bloom.BlockShape;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.window.Window;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.EpochClock;

/**
 * A Bloom filter of the keys seen lately. A key is found for a whole window after the {@code add}
 * that returned true, or after a {@link #touch}, and is gone one slice later. There is no
 * background thread and no pause.
 *
 * <p>{@code add} is true at most once per key per window, in all processes together, and never
 * extends a key's life. So a false positive is not recorded, and goes when the keys that caused it
 * go.
 */
public final class WindowedBloomFilter extends DedupFilter {
  /*
   * Each generation is a Bloom filter of the same shape. An add that finds the key in no live
   * generation races for the current one, by the rule of BloomBits. The winner then reads the epoch
   * again. If it has moved, a racer may have missed these bits and won a later generation, so it
   * checks those in between, and must win the new current one too.
   */

  private final Attachment attachment;
  private final WindowedBloomLayout layout;
  private final BlockShape shape;
  private final Window window;

  WindowedBloomFilter(Attachment attachment, WindowedBloomLayout layout, EpochClock clock) {
    super(attachment);
    this.attachment = attachment;
    this.layout = layout;
    this.shape = layout.shape();
    this.window = new Window(memory, layout.window(), clock);
  }

  /**
   * Returns the spec of a filter whose false-positive rate is at most {@code fpp} with {@code
   * capacity} distinct keys per window, however they are spread in time. The window is at least a
   * second, in 1 to 63 slices. More slices make expiry sharper, and take proportionally more space
   * and query time.
   */
  public static SketchSpec<WindowedBloomFilter> spec(
      long capacity, double fpp, Duration window, int slices) {
    return Spec.of(WindowedBloomLayout.sized(capacity, fpp, window, slices));
  }

  /** Returns a view that reads {@code clock}, not the system's. Closing either closes both. */
  public WindowedBloomFilter withClock(EpochClock clock) {
    return new WindowedBloomFilter(attachment, layout, clock);
  }

  /** Adds a key, or extends its life, so that it is found for a whole window from now. */
  public void touch(long key) {
    touchHash(hasher.hash(key));
  }

  /** As {@link #touch(long)}, for text. */
  public void touch(CharSequence key) {
    touchHash(hasher.hash(key));
  }

  /** As {@link #touch(long)}, for an array. */
  public void touch(byte[] key) {
    touch(key, 0, key.length);
  }

  /** As {@link #touch(long)}, for a range of an array. */
  public void touch(byte[] key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a buffer's remaining bytes. */
  public void touch(ByteBuffer key) {
    touch(key, key.position(), key.remaining());
  }

  /** As {@link #touch(long)}, for an absolute range of a buffer. */
  public void touch(ByteBuffer key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a whole Agrona buffer. */
  public void touch(DirectBuffer key) {
    touch(key, 0, key.capacity());
  }

  /** As {@link #touch(long)}, for a range of an Agrona buffer. */
  public void touch(DirectBuffer key, int offset, int length) {
    touch(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #touch(long)}, for a range of any other buffer. */
  public <S> void touch(S key, long offset, long length, KeyAccess<S> access) {
    touchHash(hasher.hash(key, offset, length, access));
  }

  @Override
  public Statistics statistics() {
    Occupancy occupancy = occupancy(Occupancy.ALL);
    return new Statistics(occupancy.keys(), occupancy.fill(), occupancy.rate(), health(occupancy));
  }

  @Override
  public Health health() {
    return health(occupancy(Occupancy.SAMPLE));
  }

  private Health health(Occupancy occupancy) {
    Health time = window.health();
    Health fill = occupancy.health(layout.fpp());
    return fill.status().compareTo(time.status()) > 0 ? fill : time;
  }

  /** The rate of the generations' union, and the sum of their rates, both bound the true rate. */
  private Occupancy occupancy(long maxBlocks) {
    long epoch = window.now();
    Occupancy union = occupancy(maxBlocks, epoch, 0, window.ring());
    double sum = 0;
    for (int slot = 0;
        slot < window.ring() && (maxBlocks == Occupancy.ALL || union.rate() > layout.fpp());
        slot++) {
      sum += occupancy(maxBlocks, epoch, slot, slot + 1).rate();
    }
    return new Occupancy(union.keys(), union.fill(), Math.min(sum, union.rate()));
  }

  private Occupancy occupancy(long maxBlocks, long epoch, int fromSlot, int toSlot) {
    return Occupancy.measure(
        shape,
        LOW_BITS,
        maxBlocks,
        word -> {
          long bits = 0;
          for (int slot = fromSlot; slot < toSlot; slot++) {
            bits |= window.content(word, slot, epoch);
          }
          return Long.bitCount(bits);
        });
  }

  @Override
  void prefetch(KeyGroups group) {
    shape.prefetch(memory, Header.BYTES, window.ring(), group, shape.partitions());
  }

  @Override
  boolean containsHash(long hash) {
    while (true) {
      long epoch = window.now();
      boolean found = isInAny(window.allSlots(), hash, epoch);
      if (found || !window.movedFrom(epoch)) {
        return found;
      }
    }
  }

  @Override
  boolean addHash(long hash) {
    long epoch = window.now();
    long rivals = window.allSlots();
    while (!isInAny(rivals, hash, epoch) && complete(hash, epoch)) {
      long latest = window.stored();
      if (latest == epoch) {
        return true;
      }
      rivals = window.slotsBetween(epoch, latest);
      epoch = latest;
    }
    return false;
  }

  private void touchHash(long hash) {
    beforeUpdate();
    long epoch;
    do {
      epoch = window.now();
      complete(hash, epoch);
    } while (window.hasExpired(epoch));
  }

  /**
   * Returns whether the generation in any of the slots, given a bit each, has all the key's bits.
   */
  private boolean isInAny(long slots, long hash, long epoch) {
    for (int word = 0; word < wordsPerKey() && slots != 0; word++) {
      slots = window.holding(slots, cell(hash, word), bits(hash, word), epoch);
    }
    return slots != 0;
  }

  /** Sets the key's bits in an epoch's generation. Returns whether this call won it. */
  private boolean complete(long hash, long epoch) {
    int decider = wordsPerKey() - 1;
    while (decider >= 0
        && (bits(hash, decider) & ~window.content(cell(hash, decider), Window.slotOf(epoch), epoch))
            == 0) {
      decider--;
    }
    boolean won = false;
    for (int word = 0; word <= decider; word++) {
      won = window.combine(cell(hash, word), epoch, (bits, more) -> bits | more, bits(hash, word));
    }
    return won;
  }

  // A key's words are numbered through all partitions. Only pairs have more than one partition.

  private int wordsPerKey() {
    return shape.partitions() * shape.words();
  }

  private int partitionOf(int word) {
    return shape.words() == BlockShape.PAIR ? word >> 1 : 0;
  }

  private long cell(long hash, int word) {
    int partition = partitionOf(word);
    long block = shape.offset(partition, BlockShape.hashIn(partition, hash), shape.words());
    return (block >>> 3) + (word & (shape.words() - 1));
  }

  private long bits(long hash, int word) {
    return BlockShape.cells(
        BlockShape.hashIn(partitionOf(word), hash),
        word & (shape.words() - 1),
        shape.words(),
        LOW_BITS);
  }
}
