package io.shmsketch.testkit;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets two threads go on at the same moment, again and again. A barrier wakes a sleeping thread
 * tens of microseconds late, by which time a short race is over, so this one spins first.
 */
public final class Rendezvous {
  private static final int SPINS = 20_000;
  private static final int MAX_DELAY = 200;

  private final AtomicLong arrivals = new AtomicLong();

  /** Waits for the other thread. */
  public void meet() throws InterruptedException {
    long both = (arrivals.getAndIncrement() | 1) + 1;
    for (int spin = 0; arrivals.get() < both; spin++) {
      if (spin < SPINS) {
        Thread.onSpinWait();
      } else if (Thread.interrupted()) {
        throw new InterruptedException();
      } else {
        LockSupport.parkNanos(1);
      }
    }
    // The later thread would always leave first, so a short random delay varies the overlap.
    for (int spin = ThreadLocalRandom.current().nextInt(MAX_DELAY); spin > 0; spin--) {
      Thread.onSpinWait();
    }
  }
}
