package io.shmsketch.cardinality;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.kernel.hll.RegisterArray;
import io.shmsketch.internal.kernel.hll.RegisterSink;
import io.shmsketch.internal.kernel.hll.RegisterUnion;
import io.shmsketch.internal.key.DataSketchesHashes;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * Counts distinct keys in a fixed space, without storing them. It takes 2^precision bytes, and its
 * estimate has a standard error of 1.04 / sqrt(2^precision).
 */
public final class HyperLogLog extends DistinctCounter implements Mergeable {
  private final RegisterArray registers;
  private final boolean hashesAsDataSketches;

  HyperLogLog(Attachment attachment, int precision) {
    super(attachment, precision);
    this.registers = new RegisterArray(memory, body, precision);
    this.hashesAsDataSketches = isDataSketchesCompatible();
  }

  /** Returns a spec with a precision from 4 to 18. At 14 it takes 16 KiB, and errs by 0.8%. */
  public static SketchSpec<HyperLogLog> spec(int precision) {
    return Spec.of(new HyperLogLogLayout(precision, HashFunction.XXH3_64));
  }

  /** Returns the spec of a sketch that hashes and counts exactly as Redis does. */
  public static SketchSpec<HyperLogLog> redisSpec() {
    return Spec.of(new HyperLogLogLayout(RedisValue.PRECISION, HashFunction.REDIS_MURMUR));
  }

  /**
   * Returns the spec of a sketch that hashes as the HyperLogLog of Apache DataSketches does, with a
   * precision (there {@code lgConfigK}) from 4 to 18. As there, the empty key is not counted and
   * the seed is fixed.
   */
  public static SketchSpec<HyperLogLog> dataSketchesSpec(int precision) {
    return Spec.of(new HyperLogLogLayout(precision, HashFunction.DATASKETCHES_HLL));
  }

  /** As {@link DistinctCounter#estimateUnion(Collection)}. */
  public static long estimateUnion(HyperLogLog first, HyperLogLog... others) {
    return estimateUnion(Stream.concat(Stream.of(first), Arrays.stream(others)).toList());
  }

  /**
   * Returns a new sketch in direct memory that holds the keys of all the sketches, at the lowest of
   * their precisions. It changes none of them. Of a windowed one it takes the keys that are live.
   *
   * @throws SpecMismatchException if their seeds, hashes or key types differ
   * @throws IllegalArgumentException if there are none
   */
  public static HyperLogLog unionOf(Collection<? extends DistinctCounter> sketches) {
    HyperLogLog union = specOfUnion(sketches).allocateDirect();
    sketches.forEach(union::merge);
    return union;
  }

  /**
   * {@inheritDoc}
   *
   * <p>The other sketch may also have a higher precision, or a window. The result is exactly what
   * adding its keys, or its live keys, would have given.
   */
  @Override
  public void merge(Sketch other) {
    DistinctCounter source = beforeMerge(other, DistinctCounter.class);
    if (source instanceof HyperLogLog alike && alike.precision == precision) {
      registers.merge(alike.registers); // This spares the usual merge a copy.
      return;
    }
    try (RegisterUnion union = RegisterUnion.borrow(precision)) {
      source.addTo(union);
      union.mergeInto(registers);
    }
  }

  /**
   * Adds what a Redis HyperLogLog holds, given the dense or sparse value that {@code GET} returns.
   * This sketch must have the {@link #redisSpec}.
   *
   * @throws SketchFormatException if the value is anything else; nothing changes
   */
  public void mergeRedisValue(byte[] value) throws SketchFormatException {
    requireRedisCompatible();
    mergeRegisters(RedisValue.decode(value));
  }

  /** Returns a value to {@code SET} in Redis. This sketch must have the {@link #redisSpec}. */
  public byte[] toRedisValue() {
    requireRedisCompatible();
    return RedisValue.encode(registers.toByteArray());
  }

  /**
   * Adds what a DataSketches HyperLogLog or union holds, given its bytes in any form. This sketch
   * must have a {@link #dataSketchesSpec}, of the same precision or a lower one.
   *
   * @throws SketchFormatException if the bytes are anything else; nothing changes
   * @throws SpecMismatchException if their precision is lower than this sketch's; nothing changes
   */
  public void mergeDataSketchesBytes(byte[] bytes) throws SketchFormatException {
    requireDataSketchesCompatible();
    mergeRegisters(DataSketchesHll.decode(bytes, precision));
  }

  /**
   * Returns the bytes of a DataSketches HyperLogLog of the type {@code HLL_8}. This sketch must
   * have a {@link #dataSketchesSpec}.
   */
  public byte[] toDataSketchesBytes() {
    requireDataSketchesCompatible();
    return DataSketchesHll.encode(registers.toByteArray(), precision);
  }

  private void mergeRegisters(byte[] decoded) {
    ByteBuffer ranks = ByteBuffer.wrap(decoded).order(ByteOrder.LITTLE_ENDIAN);
    beforeUpdate();
    for (int at = 0; at < ranks.capacity(); at += Long.BYTES) {
      registers.raise(at, ranks.getLong(at));
    }
  }

  private void requireDataSketchesCompatible() {
    if (!hashesAsDataSketches) {
      throw new SpecMismatchException(
          "the sketch was not created DataSketches-compatible, so its hash differs");
    }
  }

  private void requireRedisCompatible() {
    if (!isRedisCompatible()) {
      throw new SpecMismatchException(
          "the sketch was not created Redis-compatible, so its hash differs");
    }
  }

  @Override
  boolean addHash(long hash) {
    if (!hashesAsDataSketches) {
      return RegisterArray.add(memory, body, precision, hash);
    }
    return hash != DataSketchesHashes.OF_EMPTY_KEY
        && RegisterArray.add(
            memory, body, precision, DataSketchesHashes.atPrecision(hash, precision));
  }

  @Override
  void addGroup(long[] hashes, int size) {
    for (int i = 0; i < size; i++) {
      addHash(hashes[i]);
    }
  }

  @Override
  void readInto(RegisterSink sink) {
    memory.requireOpen();
    registers.readInto(sink);
  }

  @Override
  protected void verifyBody() {
    registers.verify();
  }
}
