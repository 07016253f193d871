package io.shmsketch;

/**
 * An update was refused because of what the sketch holds, and changed nothing. In a batch, the keys
 * before the refused one were applied and the rest were not.
 */
public class UpdateRefusedException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  private int applied;

  /** Creates an exception whose message names the cause. */
  public UpdateRefusedException(String message) {
    super(message);
  }

  /** Returns how many keys of the call were applied before the refusal. */
  public final int applied() {
    return applied;
  }

  /** Records that {@code keys} more were applied before the refusal, and returns this. */
  public final UpdateRefusedException after(int keys) {
    applied += keys;
    return this;
  }
}
