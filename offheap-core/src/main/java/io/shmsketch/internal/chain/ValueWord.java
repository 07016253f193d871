package io.shmsketch.internal.chain;

/**
 * The one word of a record that changes: a signed 63-bit <em>payload</em> above a bit that says
 * that the word is <em>closed</em>. A closed word never changes again, and still holds its key's
 * value. To change that value, add a successor record. So a writer closes a word when the record
 * cannot express the next value, and a freeze closes every word and lets no record be added.
 *
 * <p>A count has 64 bits, one more than a payload. It is therefore the payload plus 2^62 times the
 * record's <em>band</em>, a fixed number from 0 to 3, in wrapping arithmetic. Neighboring bands
 * overlap, so a count must move by at least 2^61 to need a successor.
 */
public final class ValueWord {
  /** The word of a key that has been removed. */
  public static final long REMOVED = Long.MIN_VALUE;

  static final int BAND_MASK = 3;

  private static final long CLOSED = 1;
  private static final int BAND_SHIFT = 62;

  /** Payloads lie strictly between this and its negative. */
  public static final long PAYLOAD_LIMIT = 1L << BAND_SHIFT;

  private ValueWord() {}

  public static long of(long payload) {
    return payload << 1;
  }

  /** Returns the word for a count that {@link #fits} a band. */
  public static long of(long count, int band) {
    return of(count - ((long) band << BAND_SHIFT));
  }

  public static long payload(long word) {
    return word >> 1;
  }

  public static long count(long word, int band) {
    return payload(word) + ((long) band << BAND_SHIFT);
  }

  /** Returns the band whose middle is nearest to a count. */
  public static int bandOf(long count) {
    return (int) ((count + PAYLOAD_LIMIT / 2) >>> BAND_SHIFT);
  }

  public static boolean fits(long count, int band) {
    long payload = count - ((long) band << BAND_SHIFT);
    return -PAYLOAD_LIMIT < payload && payload < PAYLOAD_LIMIT;
  }

  public static boolean isRemoved(long word) {
    return opened(word) == REMOVED;
  }

  public static boolean isClosed(long word) {
    return (word & CLOSED) != 0;
  }

  public static long closed(long word) {
    return word | CLOSED;
  }

  static long opened(long word) {
    return word & ~CLOSED;
  }
}
