package io.shmsketch.internal.key;

import io.shmsketch.StoppedUpdateException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Makes whatever stops a batch say how far the batch got. */
public final class Batches {
  /** The count is private, so that the public exception has no method that changes it. */
  private static final VarHandle APPLIED = appliedHandle();

  private Batches() {}

  /**
   * Returns what to throw for a failure that came after {@code applied} more keys. A misuse that
   * stops a batch before its first key, such as a read-only handle, is thrown as it is.
   */
  public static RuntimeException stopped(RuntimeException failure, int applied) {
    if (applied == 0 && !(failure instanceof UncheckedIOException)) {
      return failure;
    }
    StoppedUpdateException stop =
        failure instanceof StoppedUpdateException own ? own : new StoppedUpdateException(failure);
    APPLIED.set(stop, stop.applied() + applied);
    return stop;
  }

  private static VarHandle appliedHandle() {
    try {
      return MethodHandles.privateLookupIn(StoppedUpdateException.class, MethodHandles.lookup())
          .findVarHandle(StoppedUpdateException.class, "applied", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("no such field", e);
    }
  }
}
