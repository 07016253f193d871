package io.shmsketch.store.internal.mapping;

import java.nio.file.Path;

/**
 * What a file is mapped for. A confined mapping is seen by one thread only, so it can be unmapped
 * as soon as it is closed, on any Java version.
 */
public enum MapMode {
  READ(false, false),
  WRITE(true, false),
  CONFINED_READ(false, true),
  CONFINED_WRITE(true, true);

  private final boolean writable;
  private final boolean confined;

  MapMode(boolean writable, boolean confined) {
    this.writable = writable;
    this.confined = confined;
  }

  /**
   * Returns the mode in which to write a new file that will then be mapped for use. A confined
   * mapping would be an arena's, and once a JVM has used one of those, it compiles their checks
   * into its accesses of every buffer.
   */
  public static MapMode toCreate(Path file, long bytes) {
    return Jdk.HAS_ARENAS && Leftovers.canAffordPlain(file, 2 * bytes) ? WRITE : CONFINED_WRITE;
  }

  public boolean isWritable() {
    return writable;
  }

  public boolean isConfined() {
    return confined;
  }
}
