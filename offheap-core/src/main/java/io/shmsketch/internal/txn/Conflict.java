package io.shmsketch.internal.txn;

/**
 * Restarts a transaction that met a newer commit. Shared, so that throwing it allocates nothing.
 */
final class Conflict extends RuntimeException {
  private static final long serialVersionUID = 1;

  @SuppressWarnings("StaticAssignmentOfThrowable") // it has no stack trace and no state
  static final Conflict INSTANCE = new Conflict();

  private Conflict() {
    super(null, null, false, false);
  }
}
