package io.shmsketch.cli.command.stream;

import io.shmsketch.cli.input.Batch;
import java.io.IOException;

/** What a command does with each batch of keys, made for one sketch. */
interface Operation {
  /** Applies the batch to the sketch, and appends any answers to the output. */
  void apply(Batch batch) throws IOException;

  /**
   * Returns how many keys of the last batch are done with, after a replace interrupted it. The
   * others go to the replacement.
   */
  default int doneBeforeReplace() {
    return 0;
  }
}
