package io.shmsketch;

/** Two specs that must agree do not. The message names the field that differs. */
public final class SpecMismatchException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the field. */
  public SpecMismatchException(String message) {
    super(message);
  }
}
