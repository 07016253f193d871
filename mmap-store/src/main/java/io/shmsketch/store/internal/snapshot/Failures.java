package io.shmsketch.store.internal.snapshot;

import io.shmsketch.store.internal.naming.FileNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Does a job for many sketches, so that one that fails does not keep the rest from being saved. */
public final class Failures {
  /** The job for one sketch. */
  public interface Step {
    void run() throws IOException;
  }

  private final String verb;
  private @Nullable IOException first;

  /** Messages will say "cannot", this verb, and a sketch's name. */
  public Failures(String verb) {
    this.verb = verb;
  }

  public void attempt(Path file, Step step) {
    try {
      step.run();
    } catch (IOException | UncheckedIOException | IllegalStateException e) {
      if (first == null) {
        String name = FileNames.sketchName(file).orElseThrow();
        first = new IOException("cannot " + verb + " " + name + ": " + e.getMessage(), e);
      } else {
        first.addSuppressed(e);
      }
    }
  }

  /** Throws the first failure, with the others suppressed in it. */
  public void throwIfAny() throws IOException {
    if (first != null) {
      throw first;
    }
  }
}
