package io.shmsketch.cli.command.stream;

import io.shmsketch.Sketch;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The sketch that a file holds now. It opens the file again after a replace. */
final class Follower<T extends Sketch> implements AutoCloseable {
  private final SketchFile file;
  private final Class<T> type;
  private final boolean writes;
  private T current;

  Follower(SketchFile file, Class<T> type, boolean writes) throws IOException {
    this.file = file;
    this.type = type;
    this.writes = writes;
    this.current = open();
  }

  T get() {
    if (!current.isLive()) {
      current.close();
      try {
        current = open();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return current;
  }

  private T open() throws IOException {
    return writes ? file.open(type) : file.openReadOnly(type);
  }

  @Override
  public void close() {
    current.close();
  }
}
