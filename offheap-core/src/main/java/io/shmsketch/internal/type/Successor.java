package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import java.io.IOException;
import java.util.function.Consumer;

/** The way from a retired handle to the sketch that has its file's name now. */
public interface Successor {
  /** Opens that sketch for writing, applies an update to it, and closes it. */
  void update(Consumer<Sketch> update) throws IOException;
}
