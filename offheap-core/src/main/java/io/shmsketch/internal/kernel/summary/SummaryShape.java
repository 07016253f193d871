package io.shmsketch.internal.kernel.summary;

import io.shmsketch.internal.skiplist.NodeLayout;

/**
 * Where a summary keeps things, as offsets from its base. In order: the fields, a count for each
 * place, the hash buckets, and a record for each place. docs/format-stream-summary.md has the bits.
 *
 * <p>The first two places hold no key. Their counts are the floor and the shift, which one commit
 * can therefore change like any other count. In a link, place 0 means none.
 */
public record SummaryShape(int capacity, int maxKeyBytes) {
  static final int FLOOR = 0;
  static final int SHIFT = 1;
  static final int FIRST_PLACE = 2;

  // The fields. The log holds three 64-bit values, each in two tagged words.
  static final int COMMIT = 0;
  static final int TOTAL = 8;
  static final int HAND = 16;
  static final int LOGGED_TOTAL = 64;
  static final int LOGGED_COUNT = 80;
  static final int LOGGED_DOUBT = 96;
  static final int COUNTS = 128;

  // A record, all of tagged words.
  static final int NEXT = 0; // the next place in its bucket
  static final int HASH = 8; // the high half of the key's hash
  static final int LENGTH = 16;
  static final int DOUBT = 24; // the count, less the weight that is certainly the key's own
  static final int KEY = 40; // four bytes to a word

  /**
   * The limits are those of a skip list, which layout 1 was. They keep the number of a place within
   * 28 bits.
   */
  public SummaryShape {
    NodeLayout.of(capacity, maxKeyBytes, 2);
  }

  /** Returns the number of places for keys. */
  public int places() {
    return 2 * capacity;
  }

  int endOfPlaces() {
    return FIRST_PLACE + places();
  }

  /** Most buckets are empty, because a walk of unpredictable length costs an add the most. */
  int bucketCount() {
    return 4 * places();
  }

  long buckets() {
    return COUNTS + (long) endOfPlaces() * Long.BYTES;
  }

  long records() {
    return buckets() + (long) bucketCount() * Long.BYTES;
  }

  int recordBytes() {
    return KEY + (maxKeyBytes + Integer.BYTES - 1) / Integer.BYTES * Long.BYTES;
  }

  public long bytes() {
    return records() + (long) places() * recordBytes();
  }
}
