package io.shmsketch.cli.input;

import java.util.HashSet;
import java.util.Set;

/** Lets the threads of a {@link Pipeline} finish in the order of their blocks. */
final class Turns {
  /** The block ahead is usually about to pass, and going to sleep would cost more than this. */
  private static final int SPINS = 2000;

  private volatile long current;

  /** The blocks after the current one that have given up their turns. */
  private final Set<Long> passed = new HashSet<>();

  /** Waits until every block before this one has passed. */
  void await(long block) {
    for (int spin = 0; spin < SPINS && current < block; spin++) {
      Thread.onSpinWait();
    }
    if (current < block) {
      sleepUntil(block);
    }
  }

  /** Ends a block's turn, or gives it up before it has come. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // it is written only under the lock
  synchronized void pass(long block) {
    passed.add(block);
    while (passed.remove(current)) {
      current++;
    }
    notifyAll();
  }

  private synchronized void sleepUntil(long block) {
    boolean interrupted = false;
    while (current < block) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
