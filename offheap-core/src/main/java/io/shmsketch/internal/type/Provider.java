package io.shmsketch.internal.type;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/**
 * Does the work of the public interfaces' static methods. It is the only class of a higher layer
 * that they use.
 */
public final class Provider {
  private Provider() {}

  public static List<SketchType<?>> types() {
    return List.copyOf(SketchTypes.all());
  }

  public static Optional<SketchType<?>> type(String name) {
    return SketchTypes.named(name).map(type -> type);
  }

  public static SketchSpec<?> readSpec(byte[] bytes) throws SketchFormatException {
    return Header.parse(ByteBuffer.wrap(bytes)).spec().upgraded();
  }

  public static <T extends Sketch> T read(byte[] bytes, Class<T> type)
      throws SketchFormatException {
    return SketchCopies.read(bytes, type);
  }

  public static <T extends Sketch> T read(InputStream in, Class<T> type) throws IOException {
    return SketchCopies.read(in, type);
  }
}
