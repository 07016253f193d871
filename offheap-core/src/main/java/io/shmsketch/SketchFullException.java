package io.shmsketch;

/** There is no room for the key. Everything added earlier is still held. */
public final class SketchFullException extends UpdateRefusedException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the limit and the remedy. */
  public SketchFullException(String message) {
    super(message);
  }
}
