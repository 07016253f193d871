package io.shmsketch.internal.chain;

import static io.shmsketch.internal.chain.Chains.NONE;
import static io.shmsketch.internal.chain.HomeShape.BUCKETS_OFFSET;
import static io.shmsketch.internal.chain.HomeShape.SLOTS;
import static io.shmsketch.internal.chain.WordTable.ADDED;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.key.KeyWords;
import io.shmsketch.internal.memory.Memory;
import java.util.function.LongConsumer;

/**
 * The place where a growing table keeps most of its keys. A chain costs two distant reads in a row,
 * since the head says where the record is, and finding each page takes most of the time. Here the
 * hash alone picks a key's <em>home</em>, a bucket of a few cache lines in one page of memory.
 *
 * <p>A bucket has two control words and seven slots. A record is a value and a key, in one slot or
 * in several that follow each other. The <em>claims</em> word says which slots are taken. The
 * <em>tags</em> word has a byte of the hash of each record that is published. To add a key:
 *
 * <ol>
 *   <li>Read the tags, and compare the keys whose tags match. If the key is there, stop.
 *   <li>Claim slots by CAS, and fill them. A kill from here on wastes those slots, and no more.
 *   <li>Set the tag by CAS from the tags that were read. If that fails, go back to step 1 with the
 *       same slots, and give them back if they turn out not to be needed.
 * </ol>
 *
 * An adder that finds no room <em>seals</em> the tags, and only then turns to the chains. A rival
 * that holds slots for the same key now fails step 3 and follows it, so a key is added in one place
 * only. Tags are never cleared, so a stopped process cannot take later tags for those that it read.
 *
 * <p>A record is named by its offset and its claim, with a bit that no address of a chain has.
 */
public final class HomeBuckets {
  /** Says that a key is not at home and never will be, so the chains decide. */
  public static final long AWAY = -2;

  /** A longer key would take most of a bucket, so it goes straight to the chains. */
  private static final int MAX_KEY_BYTES = 120;

  private static final int CLAIMS_OFFSET = Long.BYTES;
  private static final int KEY_OFFSET = Long.BYTES;

  /** A slot's claim is 0 if it is free. Otherwise it has the band above the key's length plus 1. */
  private static final int CLAIM_BITS = 9;

  private static final int LENGTH_BITS = 7;
  private static final int CLAIM_MASK = (1 << CLAIM_BITS) - 1;
  private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;

  /** The claim of each slot of a record but the first. */
  private static final long CONTINUED = LENGTH_MASK;

  private static final int NO_SLOT = -1;
  private static final int OFFSET_BITS = 40;
  private static final long AT_HOME = 1L << 62;
  private static final long EACH_TAG = 0x01_0101_0101_0101L;
  private static final long LOW_BITS = 0x7F * EACH_TAG;
  private static final long HIGH_BITS = 0x80 * EACH_TAG;

  private final Memory memory;
  private final long buckets;
  private final int slotBytes;
  private final int bucketBytes;
  private final int maxKeyBytes;

  /** Whether the buckets are far larger than the cache. */
  private final boolean isLarge;

  HomeBuckets(Memory memory, HomeShape shape) {
    this.memory = memory;
    this.buckets = shape.buckets();
    this.slotBytes = shape.slotBytes();
    this.bucketBytes = shape.bucketBytes();
    this.maxKeyBytes = Math.min(MAX_KEY_BYTES, shape.maxKeyBytes());
    this.isLarge = Memory.dwarfsCache(room());
  }

  public static boolean isHome(long record) {
    return record >= AT_HOME;
  }

  /** Returns a key's record, {@link Chains#NONE} if it is in no place at all, or {@link #AWAY}. */
  long find(KeyView key) {
    return find(key.array(), 0, key.length(), key.hash());
  }

  /** As {@link #find(KeyView)}, for a range of an array. */
  long find(byte[] key, int start, int length, long hash) {
    if (length > MAX_KEY_BYTES) {
      return AWAY;
    }
    long bucket = bucketOf(hash);
    // The line after the tags has the likeliest slots. Fetching more lines costs what it saves.
    memory.prefetch(offsetOf(bucket, 1));
    long tags = memory.getVolatile(bucket);
    for (long left = matching(tags, hash); left != 0; left &= left - 1) {
      long record = recordIn(bucket, firstSlotIn(left));
      if (keyLength(record) == length
          && KeyWords.match(memory, offsetOf(record) + KEY_OFFSET, 0, key, start, length)) {
        return record;
      }
    }
    return Chains.isSealed(tags) ? AWAY : NONE;
  }

  /** Adds a key and returns {@link WordTable#ADDED}, if {@link #find} would return none. */
  public long findOrAdd(KeyView key, long word, int band) {
    if (key.length() > MAX_KEY_BYTES) {
      return AWAY;
    }
    long bucket = bucketOf(key.hash());
    long claims = claimsOf(key.length(), band);
    int slot = NO_SLOT;
    while (true) {
      // A plain read will do, and the search may read later tags: old ones fail the CAS below.
      long tags = memory.getToUpdate(bucket);
      long found = matching(tags, key.hash()) != 0 || Chains.isSealed(tags) ? find(key) : NONE;
      if (found != NONE) {
        if (slot != NO_SLOT) {
          memory.getAndAdd(bucket + CLAIMS_OFFSET, -(claims << (CLAIM_BITS * slot)));
        }
        return found;
      }
      if (slot == NO_SLOT) {
        slot = claim(bucket, claims);
        if (slot == NO_SLOT) {
          Chains.seal(memory, bucket);
          continue;
        }
        memory.putPlain(offsetOf(bucket, slot), word);
        key.copyTo(memory, offsetOf(bucket, slot) + KEY_OFFSET);
      }
      if (memory.compareAndSet(bucket, tags, tags | tagOf(key.hash()) << (Byte.SIZE * slot))) {
        return ADDED;
      }
    }
  }

  /** Takes the slots after the last that is taken and returns the first, if there are enough. */
  private int claim(long bucket, long claims) {
    while (true) {
      long taken = memory.getToUpdate(bucket + CLAIMS_OFFSET);
      int slot = (Long.SIZE - Long.numberOfLeadingZeros(taken) + CLAIM_BITS - 1) / CLAIM_BITS;
      if (CLAIM_BITS * slot >= Long.numberOfLeadingZeros(claims)) {
        return NO_SLOT;
      }
      long next = taken | claims << (CLAIM_BITS * slot);
      if (memory.compareAndSet(bucket + CLAIMS_OFFSET, taken, next)) {
        return slot;
      }
    }
  }

  /** Returns the claims of a record that starts in the first slot. */
  private long claimsOf(int keyBytes, int band) {
    long claims = 0;
    for (int room = slotBytes - KEY_OFFSET; room < keyBytes; room += slotBytes) {
      claims = (claims | CONTINUED) << CLAIM_BITS;
    }
    return claims | (long) band << LENGTH_BITS | (keyBytes + 1);
  }

  public long load(long record) {
    return memory.getVolatile(offsetOf(record));
  }

  public boolean compareAndSet(long record, long expected, long word) {
    return memory.compareAndSet(offsetOf(record), expected, word);
  }

  public static int band(long record) {
    return (int) (record >>> (OFFSET_BITS + LENGTH_BITS)) & ValueWord.BAND_MASK;
  }

  static int keyLength(long record) {
    return ((int) (record >>> OFFSET_BITS) & LENGTH_MASK) - 1;
  }

  /** Copies a record's key to the start of an array. */
  void copyKey(long record, byte[] target) {
    memory.getBytes(offsetOf(record) + KEY_OFFSET, target, 0, keyLength(record));
  }

  /** Returns the size of a record's slots. */
  long bytes(long record) {
    return (KEY_OFFSET + keyLength(record) + slotBytes - 1L) / slotBytes * slotBytes;
  }

  /** Starts the cache misses for a group's tags, and then for the slots that its keys will use. */
  void prefetch(HashGroup group) {
    long[] hashes = group.hashes();
    long[] words = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      words[i] = bucketOf(hashes[i]);
    }
    memory.gather(words, 0, group.size());
    for (int i = 0; i < group.size(); i++) {
      long matchingOrFree = matching(words[i], hashes[i]) | (~words[i] & HIGH_BITS);
      words[i] = offsetOf(bucketOf(hashes[i]), Math.min(firstSlotIn(matchingOrFree), SLOTS - 1));
    }
    memory.gather(words, 0, group.size());
  }

  /** Starts the cache misses of an add. */
  public void prefetchForAdd(long hash) {
    long bucket = bucketOf(hash);
    memory.prefetch(bucket);
    // In a large table, waiting for the slowest of three lines would cost more than it saves.
    if (!isLarge) {
      memory.prefetch(offsetOf(bucket, 1));
      memory.prefetch(offsetOf(bucket, 3));
    }
  }

  long bucketCount() {
    return buckets;
  }

  /** Returns the size of all slots together. */
  long room() {
    return buckets * SLOTS * slotBytes;
  }

  /** Visits each record of the first so many buckets once. */
  void forEach(long count, LongConsumer visitor) {
    for (long index = 0; index < count; index++) {
      long bucket = BUCKETS_OFFSET + index * bucketBytes;
      long published = memory.getVolatile(bucket) & HIGH_BITS;
      for (; published != 0; published &= published - 1) {
        visitor.accept(checkedRecordIn(bucket, firstSlotIn(published)));
      }
    }
  }

  private long checkedRecordIn(long bucket, int slot) {
    long record = recordIn(bucket, slot);
    int length = keyLength(record);
    if (length < 0 || length > maxKeyBytes) {
      throw new SketchDamagedException("an impossible length of a key");
    }
    long own = (1L << (CLAIM_BITS * (bytes(record) / slotBytes))) - 1;
    long claims = memory.getPlain(bucket + CLAIMS_OFFSET) >>> (CLAIM_BITS * slot);
    if ((claims & own) != claimsOf(length, band(record))) {
      throw new SketchDamagedException("a record lies in space that counts as free");
    }
    return record;
  }

  /** Sends every later or unfinished add of a new key on to the chains. */
  void sealAll() {
    for (long index = 0; index < buckets; index++) {
      Chains.seal(memory, BUCKETS_OFFSET + index * bucketBytes);
    }
  }

  private long recordIn(long bucket, int slot) {
    long claim = memory.getPlain(bucket + CLAIMS_OFFSET) >>> (CLAIM_BITS * slot) & CLAIM_MASK;
    return AT_HOME | claim << OFFSET_BITS | offsetOf(bucket, slot);
  }

  /** The hash is mixed again, or the keys that one bucket turns away would share a chain. */
  private long bucketOf(long hash) {
    return BUCKETS_OFFSET + Hashes.reduce(hash * Hashes.GOLDEN, buckets) * bucketBytes;
  }

  private long offsetOf(long bucket, int slot) {
    return bucket + (slot + 1L) * slotBytes;
  }

  private static long offsetOf(long record) {
    return record & ((1L << OFFSET_BITS) - 1);
  }

  /** A tag has its top bit set, so that it differs from the zero of a slot that has no record. */
  private static long tagOf(long hash) {
    return (hash & 0x7F) | 0x80;
  }

  /** Returns the top bit of each tag that fits a hash, comparing all seven at once. */
  private static long matching(long tags, long hash) {
    long differing = (tags ^ (hash & 0x7F) * EACH_TAG) & LOW_BITS;
    return ~(differing + LOW_BITS) & tags & HIGH_BITS;
  }

  private static int firstSlotIn(long topBits) {
    return Long.numberOfTrailingZeros(topBits) >>> 3;
  }
}
