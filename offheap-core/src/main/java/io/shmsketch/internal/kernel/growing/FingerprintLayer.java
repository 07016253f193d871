package io.shmsketch.internal.kernel.growing;

import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.bloom.Occupancy;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * A layer for very low rates, which stores 41 bits of each key's hash. At such a rate a Bloom
 * filter takes as much space, and an add to it costs many cache misses instead of one.
 *
 * <p>A <em>bucket</em> is half a cache line, and has six <em>slots</em>. A slot holds a
 * <em>tag</em> of 9 bits and a <em>rest</em> of 32, each of which is 0 until it is set and then
 * never changes. The bucket's first word, its <em>head</em>, has all the tags, so one load rules
 * out most keys.
 *
 * <p>A key has a fixed <em>path</em> of buckets: its own, the other half of that line, and then the
 * following lines. An add takes the slots of the path in order, and at each one it
 *
 * <ol>
 *   <li>sets the tag by CAS if there is none, and goes on unless the tag is now the key's;
 *   <li>sets the rest by CAS if there is none, and wins if that succeeds. Otherwise it stops if the
 *       rest is the key's, and goes on if not.
 * </ol>
 *
 * <p>Racers for one key pass the same slots and meet at the same one, so just one wins. A tag does
 * not belong to whoever set it: any key with that tag may complete the slot, so nobody waits for a
 * process that stopped between the steps.
 *
 * <p>The head also has ten <em>marks</em>, one of which an add sets before it leaves the bucket for
 * the next. A lookup goes on only if its key's mark is set, which is seldom so even in a full one.
 */
record FingerprintLayer(Memory memory, long base, long buckets) implements Layer {
  private static final int BUCKET_BYTES = 32;
  private static final int SLOTS = 6;
  private static final int TAG_BITS = 9;
  private static final int MARKS = Long.SIZE - SLOTS * TAG_BITS;
  private static final long TAG_MASK = (1 << TAG_BITS) - 1;
  private static final long REST_MASK = 0xFFFF_FFFFL;

  // The lowest bit of each tag in a head, the highest, and all but the highest.
  private static final long TAG_ONES = ((1L << (SLOTS * TAG_BITS)) - 1) / TAG_MASK;
  private static final long TAG_TOPS = TAG_ONES << (TAG_BITS - 1);
  private static final long TAG_LOWS = TAG_TOPS - TAG_ONES;

  /** Chance never fills so long a path. It bounds the work for damaged bytes or chosen keys. */
  private static final int MAX_PATH = 512;

  /** The share of the slots that the keys of a full layer take. */
  private static final double LOAD = 0.78;

  /** The chance that two keys have the same tag and rest, given that 0 is stored as 1. */
  private static final double SAME_FINGERPRINT = 1.004 * 0x1p-41;

  /**
   * A bound on the false-positive rate, apart from whole hashes that collide. In a full layer, an
   * add passes 13 slots on average, and a lookup fewer.
   */
  static final double RATE = 16 * SAME_FINGERPRINT;

  /** The number of buckets is even, so that they fill whole lines. */
  record Shape(long buckets) implements LayerShape {
    /** The top byte of a stored shape, which in that of a Bloom filter is 2 or 4. */
    static final long KIND = 1;

    static final int KIND_SHIFT = 56;
    private static final long MAX_BUCKETS = 1L << 36;

    Shape {
      Checks.inRange("buckets", buckets, 2, MAX_BUCKETS);
      if (buckets % 2 != 0) {
        throw new IllegalArgumentException("buckets fill whole lines");
      }
    }

    static Shape holding(long keys) {
      return new Shape(2 * (long) Math.ceil(keys / (2 * SLOTS * LOAD)));
    }

    static Shape unpack(long word) {
      return new Shape(word - (KIND << KIND_SHIFT));
    }

    @Override
    public long pack() {
      return KIND << KIND_SHIFT | buckets;
    }

    @Override
    public long bytes() {
      return buckets * BUCKET_BYTES;
    }

    @Override
    public Layer at(Memory memory, long base) {
      return new FingerprintLayer(memory, base, buckets);
    }
  }

  @Override
  public boolean contains(long hash) {
    long tag = tag(hash);
    long head = memory.getPlain(home(hash));
    return (slotsWith(tag, head) | (head & mark(tag))) != 0 && isOnPath(hash);
  }

  @Override
  public Outcome add(long hash) {
    Outcome outcome = addUnordered(hash);
    if (outcome == Outcome.WON) {
      VarHandle.fullFence();
    }
    return outcome;
  }

  /**
   * {@inheritDoc} The steps need no order among themselves: nobody counts on a rest without having
   * seen its tag and the marks before it, and a stale read only makes a CAS fail.
   */
  @Override
  public Outcome addUnordered(long hash) {
    long tag = tag(hash);
    long bucket = home(hash);
    int step = 0;
    long passed = 0; // the slots of this bucket that have turned out to hold other keys
    while (true) {
      long head = memory.getPlain(bucket);
      long usable = (slotsWith(tag, head) | slotsWith(0, head)) & ~passed;
      int slot = firstSlot(usable);
      long changed = head | (usable == 0 ? mark(tag) : tag << (slot * TAG_BITS));
      if (changed != head && !memory.weakCompareAndSetPlain(bucket, head, changed)) {
        memory.refresh();
      } else if (usable != 0) {
        long found = complete(bucket, slot, rest(hash));
        if (found == 0 || found == rest(hash)) {
          return found == 0 ? Outcome.WON : Outcome.PRESENT;
        }
        passed |= Long.lowestOneBit(usable);
      } else if (++step < pathLength()) {
        bucket = onPath(hash, step);
        passed = 0;
      } else {
        return Outcome.NO_ROOM;
      }
    }
  }

  @Override
  public boolean prefetch(long hash) {
    boolean large = Memory.dwarfsCache(bytes());
    if (large) {
      memory.prefetch(home(hash));
    }
    return large;
  }

  @Override
  public void prefetch(KeyGroups group, boolean newest) {
    if (Memory.fitsCache(bytes())) {
      return;
    }
    long[] hashes = group.hashes();
    long[] offsets = group.scratch();
    int size = group.size();
    for (int i = 0; i < size; i++) {
      offsets[i] = home(hashes[i]);
    }
    memory.gather(offsets, 0, size);
  }

  /** {@inheritDoc} The rate is that of a lookup. */
  @Override
  public Occupancy occupancy() {
    memory.requireOpen();
    long keys = 0;
    long marks = 0;
    for (long bucket = base; bucket < base + bytes(); bucket += BUCKET_BYTES) {
      long head = memory.getPlain(bucket);
      keys += SLOTS - Long.bitCount(slotsWith(0, head));
      marks += Long.bitCount(head >>> -MARKS);
    }
    // A lookup compares the keys of its own bucket, and goes on about as often as marks are set.
    double furtherBuckets = Math.min(MAX_PATH, marks / (double) (MARKS * buckets - marks));
    double compared = (double) keys / buckets + SLOTS * furtherBuckets;
    return new Occupancy(
        keys, (double) keys / (SLOTS * buckets), compared * SAME_FINGERPRINT + keys * 0x1p-64);
  }

  /** A key that is being added may be copied in part. That wastes its slot and no more. */
  @Override
  public void copyTo(Memory target, long offset) {
    target.putWords(offset, memory, base, bytes());
  }

  private boolean isOnPath(long hash) {
    long tag = tag(hash);
    for (int step = 0; step < pathLength(); step++) {
      long bucket = onPath(hash, step);
      long head = memory.getPlain(bucket);
      for (long slots = slotsWith(tag, head); slots != 0; slots &= slots - 1) {
        int slot = firstSlot(slots);
        if (restIn(memory.getPlain(restOffset(bucket, slot)), slot) == rest(hash)) {
          return true;
        }
      }
      if ((head & mark(tag)) == 0) {
        break;
      }
    }
    return false;
  }

  /** Gives a slot a rest unless it has one. Returns the one that it had, or 0. */
  private long complete(long bucket, int slot, long rest) {
    long offset = restOffset(bucket, slot);
    long word = memory.getPlain(offset);
    while (restIn(word, slot) == 0) {
      if (memory.weakCompareAndSetPlain(offset, word, word | rest << (slot * Integer.SIZE))) {
        return 0;
      }
      word = memory.getOpaque(offset);
    }
    return restIn(word, slot);
  }

  /** Returns the highest bit of each of a head's tags that equals {@code tag}. */
  private static long slotsWith(long tag, long head) {
    long difference = head ^ (tag * TAG_ONES);
    return ~(((difference & TAG_LOWS) + TAG_LOWS) | difference) & TAG_TOPS;
  }

  private static int firstSlot(long slots) {
    return Long.numberOfTrailingZeros(slots) / TAG_BITS;
  }

  private static long tag(long hash) {
    return notZero(hash & TAG_MASK);
  }

  private static long rest(long hash) {
    return notZero((hash >>> TAG_BITS) & REST_MASK);
  }

  /** Turns 0 into 1. A branch that is so seldom taken would have the code compiled twice. */
  private static long notZero(long value) {
    return value + ((value - 1) >>> 63);
  }

  private static long mark(long tag) {
    return Long.MIN_VALUE >>> ((tag * MARKS) >>> TAG_BITS);
  }

  /** A word has two rests. A shift by a multiple of 32 picks the half, since it wraps at 64. */
  private static long restIn(long word, int slot) {
    return (word >>> (slot * Integer.SIZE)) & REST_MASK;
  }

  private static long restOffset(long bucket, int slot) {
    return bucket + Long.BYTES * (1L + (slot >>> 1));
  }

  private long home(long hash) {
    return base + Hashes.reduce(hash, buckets) * BUCKET_BYTES;
  }

  private long onPath(long hash, int step) {
    long own = Hashes.reduce(hash, buckets);
    long bucket = ((own & -2) + step) ^ (own & 1);
    long wrapped = bucket - (buckets & ((buckets - 1 - bucket) >> 63));
    return base + wrapped * BUCKET_BYTES;
  }

  private long pathLength() {
    return Math.min(buckets, MAX_PATH);
  }

  private long bytes() {
    return buckets * BUCKET_BYTES;
  }
}
