package io.shmsketch.cardinality;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A HyperLogLog of 2^precision one-byte registers, with a standard error of 1.04 /
 * sqrt(2^precision). Registers only rise, so a stale or killed writer does no harm.
 */
public final class HyperLogLog extends DistinctCounter implements Mergeable {
  HyperLogLog(Attachment attachment, int precision) {
    super(attachment, precision);
  }

  /** Returns a spec with a precision from 4 to 18. At 14 it takes 16 KiB, and errs by 0.8%. */
  public static SketchSpec<HyperLogLog> spec(int precision) {
    return Spec.of(new HyperLogLogLayout(precision, false));
  }

  /** Returns the spec of a sketch that hashes and counts exactly as Redis does. */
  public static SketchSpec<HyperLogLog> redisSpec() {
    return Spec.of(new HyperLogLogLayout(RedisValue.PRECISION, true));
  }

  /**
   * Estimates the number of distinct keys in any of the sketches, changing none.
   *
   * @throws SpecMismatchException if their specs differ
   */
  public static long estimateUnion(HyperLogLog first, HyperLogLog... others) {
    for (HyperLogLog other : others) {
      first.spec.requireMerges(other.spec);
    }
    RankHistogram histogram = RankHistogram.start(first.precision);
    for (long offset = Header.BYTES; offset < first.memory.size(); offset += Long.BYTES) {
      long word = first.memory.getOpaque(offset);
      for (HyperLogLog other : others) {
        word = Registers.max(word, other.memory.getOpaque(offset));
      }
      histogram.add(word, Long.BYTES);
    }
    return first.estimate(histogram);
  }

  @Override
  public void merge(Sketch other) {
    Memory source = beforeMerge(other, HyperLogLog.class).memory;
    for (long offset = Header.BYTES; offset < memory.size(); offset += Long.BYTES) {
      raise(offset, source.getOpaque(offset));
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
    ByteBuffer registers = ByteBuffer.wrap(RedisValue.decode(value)).order(ByteOrder.LITTLE_ENDIAN);
    beforeUpdate();
    for (int at = 0; at < registers.capacity(); at += Long.BYTES) {
      raise(Header.BYTES + (long) at, registers.getLong(at));
    }
  }

  /** Returns a value to {@code SET} in Redis. This sketch must have the {@link #redisSpec}. */
  public byte[] toRedisValue() {
    requireRedisCompatible();
    byte[] registers = new byte[1 << precision];
    memory.getBytes(Header.BYTES, registers, 0, registers.length);
    return RedisValue.encode(registers);
  }

  private void requireRedisCompatible() {
    if (!isRedisCompatible()) {
      throw new SpecMismatchException(
          "the sketch was not created Redis-compatible, so its hash differs");
    }
  }

  @Override
  void addHash(long hash) {
    int index = Registers.index(hash, precision);
    int rank = Registers.rank(hash, precision);
    if (memory.getBytePlain(Header.BYTES + index) < rank) {
      raise(Header.BYTES + (index & -Long.BYTES), Registers.only(index % Long.BYTES, rank));
    }
  }

  @Override
  void addGroup(long[] hashes, int size) {
    for (int i = 0; i < size; i++) {
      addHash(hashes[i]);
    }
  }

  private void raise(long offset, long ranks) {
    while (true) {
      long seen = memory.getOpaque(offset);
      long raised = Registers.max(seen, ranks);
      if (raised == seen || memory.compareAndSet(offset, seen, raised)) {
        return;
      }
    }
  }

  @Override
  RankHistogram histogram() {
    memory.requireOpen();
    RankHistogram histogram = RankHistogram.start(precision);
    for (long offset = Header.BYTES; offset < memory.size(); offset += Long.BYTES) {
      histogram.add(memory.getPlain(offset), Long.BYTES);
    }
    return histogram;
  }

  @Override
  protected void verifyBody() {
    for (long offset = Header.BYTES; offset < memory.size(); offset++) {
      if (Byte.toUnsignedInt(memory.getBytePlain(offset)) > Registers.maxRank(precision)) {
        throw new SketchDamagedException("an impossible register at byte " + offset);
      }
    }
  }
}
