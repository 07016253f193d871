package io.shmsketch;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/**
 * Connects the static methods of this package to the library's implementation. Every other package
 * depends on this one, so this one finds the implementation by name. Programs do not use it.
 */
public interface SketchProvider {
  /** The one implementation. */
  SketchProvider INSTANCE = load();

  /** See {@link SketchType#all}. */
  List<SketchType<?>> types();

  /** See {@link SketchType#named}. */
  Optional<SketchType<?>> type(String name);

  /** See {@link SketchSpec#fromBytes}. */
  SketchSpec<?> readSpec(byte[] bytes) throws SketchFormatException;

  /** See {@link Sketch#fromBytes}. */
  <T extends Sketch> T read(byte[] bytes, Class<T> type) throws SketchFormatException;

  /** See {@link Sketch#readFrom}. */
  <T extends Sketch> T read(InputStream in, Class<T> type) throws IOException;

  private static SketchProvider load() {
    try {
      return Class.forName("io.shmsketch.internal.type.Provider")
          .asSubclass(SketchProvider.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the library is incomplete", e);
    }
  }
}
