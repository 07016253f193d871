package io.shmsketch.store;

import io.shmsketch.Sketch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Supplier;

/** The live sketch of a name, whichever file that is by now. */
final class Follower<T extends Sketch> implements Supplier<T> {
  private final SketchStore store;
  private final String name;
  private final Class<T> type;
  private volatile T current;

  Follower(SketchStore store, String name, Class<T> type) throws IOException {
    this.store = store;
    this.name = name;
    this.type = type;
    this.current = store.open(name, type);
  }

  @Override
  public T get() {
    T sketch = current;
    return sketch.isLive() ? sketch : reopen();
  }

  private T reopen() {
    try {
      T sketch = store.open(name, type);
      current = sketch;
      return sketch;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
