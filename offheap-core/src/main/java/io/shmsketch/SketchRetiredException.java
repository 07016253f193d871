package io.shmsketch;

/** An update was refused because the sketch was replaced or deleted, or its file was removed. */
public final class SketchRetiredException extends StoppedUpdateException {
  private static final long serialVersionUID = 1;

  /** Creates the exception. */
  public SketchRetiredException() {
    super("the sketch has been replaced or deleted, or its file was removed; open it again");
  }
}
