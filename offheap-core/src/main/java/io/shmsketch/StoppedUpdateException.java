package io.shmsketch;

/**
 * An update was not made. In a batch, the keys before the one that was stopped were applied, and
 * have their answers. The rest were not.
 *
 * <p>A batch throws this whatever stops it. If no subclass says why, as when the disk is full, the
 * {@linkplain #getCause cause} does. Any other exception from a batch means that it applied
 * nothing.
 */
public class StoppedUpdateException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private int applied;

  StoppedUpdateException(String message) {
    super(message);
  }

  /** Creates an exception for a failure that does not itself say how many keys were applied. */
  public StoppedUpdateException(RuntimeException cause) {
    super(cause.getMessage(), cause);
  }

  /** Returns how many keys of the call were applied before it stopped. */
  public final int applied() {
    return applied;
  }
}
