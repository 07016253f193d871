package io.shmsketch;

/** A sketch that can absorb another of the same spec. */
public interface Mergeable extends Sketch {
  /**
   * Adds what {@code other} holds to this sketch. Both may be in use meanwhile. A merge is not
   * atomic: a process killed during one leaves part of it applied.
   *
   * @throws SpecMismatchException if the specs differ; nothing changes
   */
  void merge(Sketch other);
}
