package io.shmsketch.internal.window;

/**
 * A window's right to its place in a map, which the map gives to another key once the window has
 * been idle. So a writer renews the lease before it records a new slice, and everybody checks it
 * after reading the time. A call that passes has a time from its own key's days, and however late
 * its writes land, the next key takes them as expired.
 */
public interface Lease {
  /**
   * Says that the place is no longer this key's. The caller starts again at the key's new place.
   */
  final class Lost extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** It is never shown to anybody, so one will do. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    public static final Lost INSTANCE = new Lost();

    private Lost() {
      super(null, null, false, false);
    }
  }

  boolean isHeld();

  /** Returns the map's time, which is the start of the latest slice of any of its windows. */
  SharedClock mapTime();

  /** Keeps the place for as long as what is written at a time counts, or throws {@link Lost}. */
  void renew(long millis);
}
