package io.shmsketch;

/**
 * An update was not made. In a batch, the keys before the one that was stopped were applied and the
 * rest were not.
 */
public abstract class StoppedUpdateException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private int applied;

  StoppedUpdateException(String message) {
    super(message);
  }

  /** Returns how many keys of the call were applied before it stopped. */
  public final int applied() {
    return applied;
  }

  /**
   * Records that {@code keys} more were applied before it stopped, and returns this. The library's
   * batch methods call it, as may a program that cuts one batch into several calls.
   */
  public final StoppedUpdateException after(int keys) {
    applied += keys;
    return this;
  }
}
