package io.shmsketch;

/** An update was refused because of what the sketch holds, and changed nothing. */
public class UpdateRefusedException extends StoppedUpdateException {
  private static final long serialVersionUID = 2;

  /** Creates an exception whose message names the cause. */
  public UpdateRefusedException(String message) {
    super(message);
  }
}
