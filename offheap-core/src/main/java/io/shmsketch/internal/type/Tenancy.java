package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.internal.window.Lease;

/** The lease of a windowed sketch in a map, with the way to its key once that has moved. */
public interface Tenancy extends Lease {
  /**
   * Returns the key's sketch. If the key is absent, that is a new one or else a read-only blank.
   */
  Sketch find(boolean create);

  /** Returns a number that differs for each stay of a key in a region. */
  long ticket();
}
