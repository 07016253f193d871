package io.shmsketch.internal.memory;

import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.io.IOException;
import java.util.Optional;

/** Whatever provides a {@link Memory}'s buffers: the JVM, the caller or a store. */
public interface Backing {
  /** Memory that the caller owns, and may have mapped. */
  Backing CALLERS = new Backing() {};

  /** Memory that dies with this process. */
  Backing PRIVATE =
      new Backing() {
        @Override
        public Optional<Memory> layer(int index, Spec<?> spec, boolean create) {
          if (!create) {
            return Optional.empty();
          }
          return Optional.of(Memory.allocate(spec.sizeInBytes()));
        }
      };

  /** Makes the first {@code bytes} bytes durable. */
  default void force(long bytes) throws IOException {}

  /**
   * Returns the memory of one further layer of a growing sketch. Callers that race to create one
   * that is shared all get the same bytes.
   *
   * @param spec describes the layer, whose body starts empty at {@link Header#BYTES}
   * @param create whether to create the layer if it does not exist
   */
  default Optional<Memory> layer(int index, Spec<?> spec, boolean create) throws IOException {
    throw new UnsupportedOperationException("this memory cannot grow");
  }

  /** Gives up the buffers. Called once. */
  default void release() {}
}
