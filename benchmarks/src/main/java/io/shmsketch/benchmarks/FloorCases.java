package io.shmsketch.benchmarks;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** What the hardware charges for the steps that no layout avoids, on the same kind of memory. */
final class FloorCases {
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int SMALL_BYTES = 1 << 17;
  private static final int LARGE_BYTES = 1 << 28;

  private FloorCases() {}

  static List<Case> all() {
    Keys random = Keys.among(Long.MAX_VALUE);
    return List.of(
        Case.of(
            "Floor: hash of a long",
            () ->
                Loop.summing(
                    random, com.dynatrace.hash4j.hashing.Hashing.xxh3_64()::hashLongToLong)),
        Case.of(
            "Floor: compare-and-set",
            () -> {
              ByteBuffer buffer = mapped(SMALL_BYTES);
              return Loop.testing(
                  random,
                  key -> {
                    long seen = (long) WORDS.get(buffer, index(key, SMALL_BYTES));
                    return WORDS.compareAndSet(buffer, index(key, SMALL_BYTES), seen, seen + 1);
                  });
            }),
        Case.of(
            "Floor: fetch-add",
            () -> {
              ByteBuffer buffer = mapped(SMALL_BYTES);
              return Loop.updating(
                  random,
                  key -> {
                    long unused = (long) WORDS.getAndAdd(buffer, index(key, SMALL_BYTES), 1L);
                  });
            }),
        Case.of(
            "Floor: cache miss, overlapped",
            () -> {
              ByteBuffer buffer = mapped(LARGE_BYTES);
              return Loop.summing(random, key -> (long) WORDS.get(buffer, index(key, LARGE_BYTES)));
            }),
        Case.of(
            "Floor: cache miss, dependent",
            () -> {
              ByteBuffer buffer = mapped(LARGE_BYTES);
              return new Loop(
                  Case.KEYS,
                  random,
                  keys -> {
                    long word = 0;
                    for (long key : keys) {
                      word = (long) WORDS.get(buffer, index(key + word, LARGE_BYTES));
                    }
                    return word;
                  });
            }));
  }

  private static int index(long key, int bytes) {
    return (int) (key >>> Integer.SIZE) & (bytes - Long.BYTES);
  }

  private static ByteBuffer mapped(int bytes) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            Files.write(Scratch.file("floor"), new byte[bytes]),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes).load();
    }
  }
}
