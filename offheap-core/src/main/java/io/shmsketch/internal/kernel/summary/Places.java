package io.shmsketch.internal.kernel.summary;

import static io.shmsketch.internal.kernel.summary.SummaryShape.COUNTS;
import static io.shmsketch.internal.kernel.summary.SummaryShape.FIRST_PLACE;
import static io.shmsketch.internal.kernel.summary.SummaryShape.HASH;
import static io.shmsketch.internal.kernel.summary.SummaryShape.KEY;
import static io.shmsketch.internal.kernel.summary.SummaryShape.LENGTH;
import static io.shmsketch.internal.kernel.summary.SummaryShape.NEXT;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import java.lang.invoke.VarHandle;

/**
 * Reads the places of a summary, and the chained hash table that leads from a key to its place.
 *
 * <p>A walk can be led astray by a writer that gives a place to another key. It never leaves the
 * table or loops, but its result counts only if the bucket's word, or the commit word, is the same
 * afterwards as before.
 */
final class Places {
  /** The result of a walk that met an impossible link. */
  static final int ASTRAY = -1;

  private final Memory memory;
  private final long counts;
  private final long buckets;
  private final long records;
  private final int recordBytes;
  private final int bucketCount;
  private final int end;
  private final int maxKeyBytes;

  Places(Memory memory, long base, SummaryShape shape) {
    this.memory = memory;
    this.counts = base + COUNTS;
    this.buckets = base + shape.buckets();
    this.recordBytes = shape.recordBytes();
    this.records = base + shape.records() - (long) FIRST_PLACE * recordBytes;
    this.bucketCount = shape.bucketCount();
    this.end = shape.endOfPlaces();
    this.maxKeyBytes = shape.maxKeyBytes();
  }

  static int hashOf(KeyView key) {
    return (int) (key.hash() >>> Integer.SIZE);
  }

  /** Returns the offset of the word that has four of a key's bytes, from an index of the first. */
  static long keyWord(long record, int at) {
    return record + KEY + 2L * at;
  }

  long countOffset(int place) {
    return counts + (long) place * Long.BYTES;
  }

  long count(int place) {
    return memory.getPlain(countOffset(place));
  }

  long record(int place) {
    return records + (long) place * recordBytes;
  }

  long bucket(int hash) {
    return buckets + ((Integer.toUnsignedLong(hash) * bucketCount) >>> Integer.SIZE) * Long.BYTES;
  }

  /** Returns the bucket that a place is in, or was last in, or is about to be in. */
  long bucketOf(int place) {
    return bucket(content(record(place) + HASH));
  }

  /** Returns a tagged word without its tag. */
  int content(long offset) {
    return (int) memory.getPlain(offset);
  }

  /** Returns the value in two tagged words, of which the low half is first. */
  long pair(long offset) {
    return (long) content(offset + Long.BYTES) << Integer.SIZE
        | Integer.toUnsignedLong(content(offset));
  }

  /** Returns the place of a key, or 0, or {@link #ASTRAY}, given the first in its bucket. */
  int find(int first, KeyView key) {
    int hash = hashOf(key);
    int place = first;
    for (int hops = 0; place != 0; place = content(record(place) + NEXT)) {
      if (!isPlace(place) || ++hops == end) {
        return ASTRAY;
      }
      if (content(record(place) + HASH) == hash && holds(record(place), key)) {
        break;
      }
    }
    return place;
  }

  /**
   * Returns the offset of the link in a bucket's chain that leads to a place, or 0, or {@link
   * #ASTRAY}.
   */
  long linkTo(int place, long bucket) {
    long link = bucket;
    for (int hops = 0, next; (next = content(link)) != place; link = record(next) + NEXT) {
      if (!isPlace(next) || ++hops == end) {
        return next == 0 ? 0 : ASTRAY;
      }
    }
    return link;
  }

  /** Returns the key of a place that is in a bucket, in a new array. */
  byte[] key(int place) {
    long record = record(place);
    byte[] key = new byte[Math.max(0, Math.min(content(record + LENGTH), maxKeyBytes))];
    for (int at = 0, word = 0; at < key.length; at++, word >>>= Byte.SIZE) {
      word = at % Integer.BYTES == 0 ? content(keyWord(record, at)) : word;
      key[at] = (byte) word;
    }
    return key;
  }

  /**
   * Returns whether a word that guards the reads made so far has kept its value.
   *
   * @throws SketchDamagedException if so, and a walk went astray all the same
   */
  boolean confirms(long offset, long seen, long walked) {
    VarHandle.acquireFence();
    boolean same = memory.getVolatile(offset) == seen;
    if (same && walked == ASTRAY) {
      throw new SketchDamagedException("a bucket's links are broken");
    }
    return same;
  }

  boolean isPlace(int place) {
    return place >= FIRST_PLACE && place < end;
  }

  private boolean holds(long record, KeyView key) {
    int difference = content(record + LENGTH) ^ key.length();
    if (key.length() == Long.BYTES) {
      return difference == 0 && pair(record + KEY) == key.wordAt(0);
    }
    for (int at = 0; at < key.length() && difference == 0; at += Long.BYTES) {
      long word = key.wordAt(at);
      difference = content(keyWord(record, at)) ^ (int) word;
      if (at + Integer.BYTES < key.length()) {
        difference |= content(keyWord(record, at + Integer.BYTES)) ^ (int) (word >>> Integer.SIZE);
      }
    }
    return difference == 0;
  }
}
