package io.shmsketch.store.internal.handles;

import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.Housekeeper;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A pause in the updates of a file, while a {@link Rebuild} copies it. The file's claim is a token
 * that is used only once, and the rebuilder keeps writing the time into the header's pulse word.
 *
 * <p>Anyone may withdraw a freeze at any moment, by one CAS of the claim. That needs no space, and
 * no permission but to write the file. A writer does so when the pulse stops. The pulse is only a
 * hint: if it misleads, a rebuild starts again or a writer waits a little longer.
 */
final class Freeze implements AutoCloseable {
  private static final long PATIENCE_MILLIS = 4 * Housekeeper.TICK_MILLIS;
  private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(500);

  private final Memory header;
  private final long claim = Claims.newFreeze();
  private boolean closed;

  private Freeze(Memory header) {
    this.header = header;
  }

  /** Freezes a file, if it is live. {@link #holds} says whether it was. */
  static Freeze begin(Memory header) {
    Freeze freeze = new Freeze(header);
    freeze.beat();
    StatusWords.compareAndSet(header, StatusWords.CLAIM, Claims.LIVE, freeze.claim);
    Housekeeper.repeat(freeze::beat);
    return freeze;
  }

  /** Waits until a file is not frozen. Returns whether this call had to withdraw the freeze. */
  static boolean awaitEnd(Memory header) {
    boolean interrupted = false;
    try {
      for (long claim = claimOf(header); Claims.isFreeze(claim); claim = claimOf(header)) {
        long pulse = StatusWords.get(header, StatusWords.PULSE);
        if (Math.abs(System.currentTimeMillis() - pulse) > PATIENCE_MILLIS
            && withdraw(header, claim)) {
          return true;
        }
        interrupted |= Thread.interrupted(); // A flag that is left set cuts every pause short.
        LockSupport.parkNanos(POLL_NANOS);
      }
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  long claim() {
    return claim;
  }

  boolean holds() {
    return claimOf(header) == claim;
  }

  /** Withdraws the freeze, unless the file has been retired. */
  @Override
  public synchronized void close() {
    closed = true;
    withdraw(header, claim);
  }

  /** This excludes {@link #close}, after which the header may be unmapped. */
  private synchronized boolean beat() {
    if (!closed) {
      StatusWords.set(header, StatusWords.PULSE, System.currentTimeMillis());
    }
    return !closed;
  }

  private static long claimOf(Memory header) {
    return StatusWords.get(header, StatusWords.CLAIM);
  }

  private static boolean withdraw(Memory header, long claim) {
    return StatusWords.compareAndSet(header, StatusWords.CLAIM, claim, Claims.LIVE);
  }
}
