package io.shmsketch.keyed;

import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.table.Table;

/**
 * The place of one inner sketch: a <em>lease</em> word, the hash of its key, and then its body.
 *
 * <p>The lease has a <em>term</em>, which rises whenever a key takes the region or leaves it, above
 * the time until which nobody else may take it. The map's table gives each key a <em>ticket</em>,
 * which is a region's number and a term. The key is present while that is the region's term and the
 * time has not come, so one CAS of the lease removes it.
 */
record Region(long number, Memory memory, long offset) {
  static final int HEADER_BYTES = 2 * Long.BYTES;

  /** The time of a lease that does not end, and also the mask of any lease's time. */
  static final long FOREVER = Table.NEVER;

  /** All the other bits. */
  static final long TERM_MASK = Memory.WATCHED_BITS;

  static long numberIn(long ticket) {
    return ticket & FOREVER;
  }

  static long until(long lease) {
    return lease & FOREVER;
  }

  static boolean isSameTerm(long lease, long ticket) {
    return ((lease ^ ticket) & TERM_MASK) == 0;
  }

  /** Returns the lease of the term after one. Term 0 is only for a region that was never used. */
  static long nextTerm(long lease, long until) {
    long term = (lease | FOREVER) + 1;
    return (term != 0 ? term : FOREVER + 1) | until;
  }

  long lease() {
    return memory.getVolatile(offset);
  }

  boolean changeLease(long expected, long lease) {
    return memory.compareAndSet(offset, expected, lease);
  }

  long ticket(long lease) {
    return (lease & TERM_MASK) | number;
  }

  long hash() {
    return memory.getVolatile(offset + Long.BYTES);
  }

  void setHash(long hash) {
    memory.putVolatile(offset + Long.BYTES, hash);
  }
}
