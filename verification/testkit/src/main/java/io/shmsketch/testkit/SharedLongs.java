package io.shmsketch.testkit;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Volatile counters in a file, by which test processes talk without using the code under test. */
public final class SharedLongs {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int STRIDE = 128;
  private static final int COUNT = 256;

  private final ByteBuffer buffer;

  public SharedLongs(Path file) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      this.buffer = channel.map(FileChannel.MapMode.READ_WRITE, 0, STRIDE * COUNT);
    }
  }

  public long get(int index) {
    return (long) LONGS.getVolatile(buffer, index * STRIDE);
  }

  public void set(int index, long value) {
    LONGS.setVolatile(buffer, index * STRIDE, value);
  }

  public boolean compareAndSet(int index, long expected, long value) {
    return LONGS.compareAndSet(buffer, index * STRIDE, expected, value);
  }

  public long getAndAdd(int index, long delta) {
    return (long) LONGS.getAndAdd(buffer, index * STRIDE, delta);
  }
}
