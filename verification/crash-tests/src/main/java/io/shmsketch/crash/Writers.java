package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;

/** The two modes in which a sketch can be written. */
public enum Writers {
  /** Any number of processes update it at once. */
  SHARED,

  /** One process updates it, and a successor takes over when that one dies. */
  SINGLE;

  <T extends Sketch> SketchSpec<T> applyTo(SketchSpec<T> spec) {
    return this == SINGLE ? spec.singleWriter() : spec;
  }
}
