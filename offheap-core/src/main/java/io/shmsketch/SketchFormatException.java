package io.shmsketch;

import java.io.IOException;

/** The bytes are foreign, truncated, damaged or of an unknown format version. */
public class SketchFormatException extends IOException {
  private static final long serialVersionUID = 1;

  /** Creates an exception whose message names the cause. */
  public SketchFormatException(String message) {
    super(message);
  }
}
