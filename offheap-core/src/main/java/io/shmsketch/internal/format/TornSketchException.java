package io.shmsketch.internal.format;

import io.shmsketch.SketchFormatException;

/** A structure that a machine crash can tear was last written under another boot, unsealed. */
public final class TornSketchException extends SketchFormatException {
  private static final long serialVersionUID = 1;

  TornSketchException() {
    super(
        "it may be torn: it was being written when its machine stopped or when it was copied;"
            + " restore a snapshot, or delete it and rebuild");
  }
}
