package io.shmsketch.cli.input;

/** Lets the threads of a {@link Pipeline} finish in the order of their blocks. */
final class Turns {
  /** The block ahead is usually about to pass, and going to sleep would cost more than this. */
  private static final int SPINS = 2000;

  private volatile long current;
  private volatile int sleepers;

  /** Waits until every block before this one has passed. */
  void await(long block) {
    for (int spin = 0; spin < SPINS && current < block; spin++) {
      Thread.onSpinWait();
    }
    if (current < block) {
      sleepUntil(block);
    }
  }

  /** Ends a block's turn. */
  void pass(long block) {
    current = block + 1;
    if (sleepers > 0) {
      synchronized (this) {
        notifyAll();
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // it is written only under the lock
  private synchronized void sleepUntil(long block) {
    boolean interrupted = false;
    sleepers++;
    while (current < block) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    sleepers--;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
