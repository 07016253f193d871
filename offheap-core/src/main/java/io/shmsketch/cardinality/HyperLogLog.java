package io.shmsketch.cardinality;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.kernel.hll.RegisterArray;
import io.shmsketch.internal.kernel.hll.RegisterSink;
import io.shmsketch.internal.kernel.hll.RegisterUnion;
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

  HyperLogLog(Attachment attachment, int precision) {
    super(attachment, precision);
    this.registers = new RegisterArray(memory, body, precision);
  }

  /** Returns a spec with a precision from 4 to 18. At 14 it takes 16 KiB, and errs by 0.8%. */
  public static SketchSpec<HyperLogLog> spec(int precision) {
    return Spec.of(new HyperLogLogLayout(precision, false));
  }

  /** Returns the spec of a sketch that hashes and counts exactly as Redis does. */
  public static SketchSpec<HyperLogLog> redisSpec() {
    return Spec.of(new HyperLogLogLayout(RedisValue.PRECISION, true));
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
    ByteBuffer ranks = ByteBuffer.wrap(RedisValue.decode(value)).order(ByteOrder.LITTLE_ENDIAN);
    beforeUpdate();
    for (int at = 0; at < ranks.capacity(); at += Long.BYTES) {
      registers.raise(at, ranks.getLong(at));
    }
  }

  /** Returns a value to {@code SET} in Redis. This sketch must have the {@link #redisSpec}. */
  public byte[] toRedisValue() {
    requireRedisCompatible();
    return RedisValue.encode(registers.toByteArray());
  }

  private void requireRedisCompatible() {
    if (!isRedisCompatible()) {
      throw new SpecMismatchException(
          "the sketch was not created Redis-compatible, so its hash differs");
    }
  }

  @Override
  void addHash(long hash) {
    RegisterArray.add(memory, body, precision, hash);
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
