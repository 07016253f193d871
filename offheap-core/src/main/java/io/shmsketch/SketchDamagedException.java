package io.shmsketch;

/** An operation met bytes that no correct writer could have left. */
public final class SketchDamagedException extends IllegalStateException {
  private static final long serialVersionUID = 1;

  /** Creates an exception that says what was found. */
  public SketchDamagedException(String finding) {
    super("the sketch is damaged (" + finding + "); restore a snapshot or rebuild it");
  }
}
