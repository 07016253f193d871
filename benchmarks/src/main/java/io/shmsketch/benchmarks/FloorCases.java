package io.shmsketch.benchmarks;

import com.dynatrace.hash4j.hashing.Hasher64;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.CuckooFilter;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * What the hardware charges. A case named "X: floor" is a bare loop that hashes a key and makes
 * only the memory accesses that X cannot do without, on a mapping of the same size.
 */
final class FloorCases {
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final Hasher64 XXH3 = com.dynatrace.hash4j.hashing.Hashing.xxh3_64();
  private static final int CACHED_BYTES = 1 << 17;
  private static final int UNCACHED_BYTES = 1 << 28;

  /** Accesses for one hash, in a buffer of so many 16-byte blocks. */
  private interface Bare {
    long run(ByteBuffer buffer, long blocks, long hash);
  }

  private final List<Case> cases = new ArrayList<>();

  private FloorCases() {}

  static List<Case> all() {
    FloorCases all = new FloorCases();
    all.steps();
    for (int size : new int[] {Keys.SMALL, Keys.LARGE}) {
      all.filters(size);
      all.countMin(size);
    }
    all.floor("HyperLogLog add", () -> HyperLogLog.spec(14), FloorCases::read);
    all.floor(
        "Heavy hitters add",
        () -> HeavyHitters.spec(1.0 / CountingCases.PLACES),
        Keys::zipf,
        (buffer, blocks, hash) ->
            reads(buffer, blocks, hash, 3) + fetchAdds(buffer, blocks, hash, 3));
    all.floor(
        "Windowed Count-Min add",
        CountingCases::windowedCountMin,
        (buffer, blocks, hash) -> {
          for (int row = 0; row < CountingCases.DEPTH; row++, hash *= Keys.GOLDEN) {
            increment(buffer, block(hash, blocks));
          }
          return 0;
        });
    return all.cases;
  }

  /** These hash nothing, but for the first. */
  private void steps() {
    step("hash of a long", 16, (buffer, blocks, key) -> XXH3.hashLongToLong(key));
    step(
        "compare-and-set",
        CACHED_BYTES,
        (buffer, blocks, key) -> increment(buffer, block(key, blocks)));
    step("fetch-add", CACHED_BYTES, (buffer, blocks, key) -> fetchAdds(buffer, blocks, key, 1));
    step("cache miss, overlapped", UNCACHED_BYTES, FloorCases::read);
    long[] last = {0};
    step(
        "cache miss, dependent",
        UNCACHED_BYTES,
        (buffer, blocks, key) -> last[0] = read(buffer, blocks, key + last[0]));
  }

  private void step(String name, int bytes, Bare bare) {
    cases.add(Case.of("Floor: " + name, () -> loop(bytes, Keys.among(Long.MAX_VALUE), bare)));
  }

  private void filters(int size) {
    Bare pair =
        (buffer, blocks, hash) ->
            (long) WORDS.get(buffer, block(hash, blocks))
                & (long) WORDS.get(buffer, block(hash, blocks) + Long.BYTES);
    Bare pairUpdate =
        (buffer, blocks, hash) -> {
          int block = block(hash, blocks);
          long first = (long) WORDS.get(buffer, block);
          long second = (long) WORDS.get(buffer, block + Long.BYTES);
          return WORDS.compareAndSet(buffer, block, first, first + 1)
                  && WORDS.compareAndSet(buffer, block + Long.BYTES, second, second + 1)
              ? 1
              : 0;
        };
    Supplier<SketchSpec<?>> counting = () -> CountingBloomFilter.spec(size, FilterCases.FPP);
    if (size == Keys.SMALL) { // out of cache, a batch beats a plain loop
      floor(name("Bloom batch lookup", size), () -> BloomFilter.spec(size, FilterCases.FPP), pair);
    }
    floor(name("Counting Bloom lookup", size), counting, pair);
    floor(name("Counting Bloom add", size), counting, pairUpdate);
    floor(name("Counting Bloom remove", size), counting, pairUpdate);
    floor(
        name("Cuckoo lookup", size),
        () -> CuckooFilter.spec(size),
        (buffer, blocks, hash) -> {
          int counter = (int) hash & 0xFF8;
          return (long) WORDS.getVolatile(buffer, counter)
              + (long) WORDS.getVolatile(buffer, block(hash, blocks))
              + (long) WORDS.getVolatile(buffer, block(hash * Keys.GOLDEN, blocks))
              + (long) WORDS.get(buffer, counter);
        });
  }

  private void countMin(int size) {
    Supplier<SketchSpec<?>> spec =
        () -> CountMinSketch.specOfSize(CountingCases.width(size), CountingCases.DEPTH);
    floor(
        name("Count-Min add", size),
        spec,
        (buffer, blocks, hash) ->
            (size == Keys.LARGE ? reads(buffer, blocks, hash, CountingCases.DEPTH) : 0)
                + fetchAdds(buffer, blocks, hash, CountingCases.DEPTH));
    floor(
        name("Count-Min estimate", size),
        spec,
        (buffer, blocks, hash) -> reads(buffer, blocks, hash, CountingCases.DEPTH));
  }

  private static String name(String operation, int size) {
    return FilterCases.name(operation, size, "");
  }

  private void floor(String of, Supplier<SketchSpec<?>> spec, Bare bare) {
    floor(of, spec, () -> Keys.among(Long.MAX_VALUE), bare);
  }

  private void floor(String of, Supplier<SketchSpec<?>> spec, Supplier<Keys> keys, Bare bare) {
    Bare hashing = (buffer, blocks, key) -> bare.run(buffer, blocks, XXH3.hashLongToLong(key));
    cases.add(
        Case.of(
            of + Target.FLOOR,
            () -> loop(Math.toIntExact(spec.get().sizeInBytes()), keys.get(), hashing)));
  }

  private static Loop loop(int bytes, Keys keys, Bare bare) throws IOException {
    ByteBuffer buffer = mapped(bytes);
    return Loop.summing(keys, key -> bare.run(buffer, bytes / 16, key));
  }

  private static long read(ByteBuffer buffer, long blocks, long hash) {
    return (long) WORDS.get(buffer, block(hash, blocks));
  }

  private static long reads(ByteBuffer buffer, long blocks, long hash, int rows) {
    long sum = 0;
    for (int row = 0; row < rows; row++, hash *= Keys.GOLDEN) {
      sum += read(buffer, blocks, hash);
    }
    return sum;
  }

  private static long fetchAdds(ByteBuffer buffer, long blocks, long hash, int rows) {
    for (int row = 0; row < rows; row++, hash *= Keys.GOLDEN) {
      long unused = (long) WORDS.getAndAdd(buffer, block(hash, blocks), 1L);
    }
    return 0;
  }

  private static long increment(ByteBuffer buffer, int index) {
    long seen = (long) WORDS.get(buffer, index);
    return WORDS.compareAndSet(buffer, index, seen, seen + 1) ? 1 : 0;
  }

  private static int block(long hash, long blocks) {
    return (int) (((hash >>> Integer.SIZE) * blocks) >>> Integer.SIZE) * 16;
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
