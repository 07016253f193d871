package io.shmsketch.store.internal.mapping;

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

  public boolean isWritable() {
    return writable;
  }

  public boolean isConfined() {
    return confined;
  }
}
