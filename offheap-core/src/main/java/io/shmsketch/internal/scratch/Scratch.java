package io.shmsketch.internal.scratch;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Working space that one call borrows from a {@link ScratchPool}, so that it need not allocate. The
 * borrower closes it exactly once, and does not use it afterwards.
 */
public abstract class Scratch implements AutoCloseable {
  private static final AtomicIntegerFieldUpdater<Scratch> BORROWED =
      AtomicIntegerFieldUpdater.newUpdater(Scratch.class, "borrowed");

  // A thread's own object needs no ordering, and a shared one does. Each uses one of these flags.
  private boolean inUseByOwner;
  private volatile int borrowed;

  /** The platform thread whose own object this is, or null if it is a shared one. */
  @Nullable Thread owner;

  protected Scratch() {}

  /** Returns the platform thread whose own object this is, or null if it is a shared one. */
  public final @Nullable Thread owner() {
    return owner;
  }

  /** Takes an object that only this thread can reach, unless an outer call is using it. */
  public final boolean tryTakeOwn() {
    boolean free = !inUseByOwner;
    inUseByOwner = true;
    return free;
  }

  /** Takes an object that other threads can reach, unless one of them has it. */
  final boolean tryTakeShared() {
    return borrowed == 0 && BORROWED.compareAndSet(this, 0, 1);
  }

  /** Gives the object back. A subclass first drops whatever it should not keep alive. */
  @Override
  public void close() {
    if (inUseByOwner) {
      inUseByOwner = false;
    } else {
      BORROWED.lazySet(this, 0);
    }
  }
}
