package io.shmsketch.internal.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The right to update a single-writer sketch, which one thread has at a time. The first thread to
 * update takes it, and keeps it until it gives it up or ends.
 */
public final class WriterSeat {
  private static final VarHandle THREAD = threadHandle();

  private final long term;

  // Only the thread that wrote its own name here can read it, so that read needs no order.
  private @Nullable Thread thread;

  /** Makes an empty seat for the handle that set the header's writer word to {@code term}. */
  public WriterSeat(long term) {
    this.term = term;
  }

  /** Returns the header's writer word for as long as no later writer has opened the sketch. */
  public long term() {
    return term;
  }

  /** Checks that this thread has the seat, and takes it if it is free. */
  @SuppressWarnings("ReferenceEquality") // Threads are compared on every update.
  public void require() {
    if (thread != Thread.currentThread()) {
      take();
    }
  }

  /** Frees the seat if this thread has it. Its updates are then seen by the next to take it. */
  public void release() {
    THREAD.compareAndSet(this, Thread.currentThread(), (Thread) null);
  }

  public boolean isMine() {
    return Thread.currentThread().equals(thread);
  }

  boolean isFreeOrMine() {
    return thread == null || isMine();
  }

  private void take() {
    Thread holder;
    do {
      holder = (Thread) THREAD.getVolatile(this);
      if (holder != null && holder.isAlive()) {
        throw new IllegalStateException(
            "the sketch is for a single writer, which is thread '%s'; call releaseWriter() there to hand it over"
                .formatted(holder.getName()));
      }
    } while (!THREAD.compareAndSet(this, holder, Thread.currentThread()));
  }

  private static VarHandle threadHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(WriterSeat.class, "thread", Thread.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("no such field", e);
    }
  }
}
