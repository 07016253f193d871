package io.shmsketch.benchmarks.timing;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/**
 * Bare loops that show what the hardware charges. The floor of an operation hashes a key and makes
 * only the memory accesses that the operation cannot do without. If the floor misses a goal, tuning
 * the library is unlikely to meet it.
 */
public final class Floor {
  /** Reads and writes the words of a buffer. */
  public static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  public static final Hasher64 XXH3 = Hashing.xxh3_64();

  private static final int BLOCK_BYTES = 16;

  /** The accesses for one hash, in a buffer of so many 16-byte blocks. */
  public interface Accesses {
    long run(ByteBuffer buffer, long blocks, long hash);
  }

  private Floor() {}

  /** Returns a loop that hashes each key, on a mapping as large as a sketch. */
  public static Loop hashing(SketchSpec<?> spec, Keys keys, Accesses accesses) throws IOException {
    return unhashed(
        Math.toIntExact(spec.sizeInBytes()),
        keys,
        (buffer, blocks, key) -> accesses.run(buffer, blocks, XXH3.hashLongToLong(key)));
  }

  /** Returns a loop that takes each key as its own hash. */
  public static Loop unhashed(int bytes, Keys keys, Accesses accesses) throws IOException {
    ByteBuffer buffer = mapped(bytes);
    return Loop.summing(keys, key -> accesses.run(buffer, bytes / BLOCK_BYTES, key));
  }

  public static long read(ByteBuffer buffer, long blocks, long hash) {
    return (long) WORDS.get(buffer, block(hash, blocks));
  }

  /** Reads both words of a block. */
  public static long readPair(ByteBuffer buffer, long blocks, long hash) {
    int block = block(hash, blocks);
    return (long) WORDS.get(buffer, block) & (long) WORDS.get(buffer, block + Long.BYTES);
  }

  public static long reads(ByteBuffer buffer, long blocks, long hash, int rows) {
    long sum = 0;
    for (int row = 0; row < rows; row++, hash *= Keys.GOLDEN) {
      sum += read(buffer, blocks, hash);
    }
    return sum;
  }

  public static long fetchAdds(ByteBuffer buffer, long blocks, long hash, int rows) {
    for (int row = 0; row < rows; row++, hash *= Keys.GOLDEN) {
      long unused = (long) WORDS.getAndAdd(buffer, block(hash, blocks), 1L);
    }
    return 0;
  }

  /** Increments a word by a load and a compare-and-set. */
  public static long increment(ByteBuffer buffer, int index) {
    long seen = (long) WORDS.get(buffer, index);
    return WORDS.compareAndSet(buffer, index, seen, seen + 1) ? 1 : 0;
  }

  /** Returns the offset of the block that a hash chooses. */
  public static int block(long hash, long blocks) {
    return (int) (((hash >>> Integer.SIZE) * blocks) >>> Integer.SIZE) * BLOCK_BYTES;
  }

  /** Returns a mapping of zeros whose pages are all in memory. */
  public static ByteBuffer mapped(int bytes) throws IOException {
    try (FileChannel channel =
        FileChannel.open(
            Files.write(Scratch.file("floor"), new byte[bytes]),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE)) {
      return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes).load();
    }
  }
}
