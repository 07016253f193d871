package io.shmsketch.store.internal.mapping;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** The calls for mapping and unmapping that exist only on some Java versions. */
final class Jdk {
  static final boolean HAS_ARENAS = Runtime.version().feature() >= 22;

  private static final String ARENA = "java.lang.foreign.Arena";

  private interface Call<R> {
    R run() throws ReflectiveOperationException;
  }

  private Jdk() {}

  /** Java 22 and later. */
  static AutoCloseable newArena() {
    return call(() -> (AutoCloseable) Class.forName(ARENA).getMethod("ofShared").invoke(null));
  }

  /** Java 22 and later. */
  static ByteBuffer map(
      FileChannel channel, FileChannel.MapMode mode, long start, long bytes, AutoCloseable arena)
      throws IOException {
    try {
      return call(
          () -> {
            var map =
                FileChannel.class.getMethod(
                    "map", FileChannel.MapMode.class, long.class, long.class, Class.forName(ARENA));
            Object segment = map.invoke(channel, mode, start, bytes, arena);
            return (ByteBuffer) map.getReturnType().getMethod("asByteBuffer").invoke(segment);
          });
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Java 22 and later. */
  static void close(AutoCloseable arena) {
    call(() -> AutoCloseable.class.getMethod("close").invoke(arena));
  }

  /** Before Java 22. Any later use of the buffer crashes the JVM. */
  static void unmap(ByteBuffer buffer) {
    call(
        () -> {
          Class<?> unsafe = Class.forName("sun.misc.Unsafe");
          Field instance = unsafe.getDeclaredField("theUnsafe");
          instance.setAccessible(true);
          return unsafe
              .getMethod("invokeCleaner", ByteBuffer.class)
              .invoke(instance.get(null), buffer);
        });
  }

  private static <R> R call(Call<R> call) {
    try {
      return call.run();
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof IOException io
          ? new UncheckedIOException(io)
          : new IllegalStateException(e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("unsupported Java runtime", e);
    }
  }
}
