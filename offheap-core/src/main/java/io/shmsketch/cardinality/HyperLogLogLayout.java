package io.shmsketch.cardinality;

import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.SketchType;
import io.shmsketch.internal.type.Spec;
import java.util.List;

/**
 * The size of a HyperLogLog, whose body is its registers in order, a byte each.
 *
 * @param redis whether keys are hashed as Redis hashes them, so that values can be exchanged with
 *     it
 */
record HyperLogLogLayout(int precision, boolean redis) implements Layout<HyperLogLog> {
  static final SketchType<HyperLogLog> TYPE =
      new SketchType<>(
          "hll",
          HyperLogLog.class,
          words -> new HyperLogLogLayout(Registers.checkPrecision(words[0]), words[1] != 0),
          options ->
              Spec.of(
                  new HyperLogLogLayout(
                      Registers.checkPrecision(
                          options.integer("precision", Registers.DEFAULT_PRECISION)),
                      options.flag("redis"))));

  HyperLogLogLayout {
    Registers.checkPrecision(precision);
    if (redis && precision != RedisValue.PRECISION) {
      throw new IllegalArgumentException(
          "a Redis-compatible sketch has precision 14, not " + precision);
    }
  }

  @Override
  public SketchType<HyperLogLog> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("precision", precision), Parameter.asked("redis", redis ? 1 : 0));
  }

  @Override
  public long bodyBytes() {
    return 1L << precision;
  }

  @Override
  public String accuracy() {
    return Registers.accuracy(precision);
  }

  @Override
  public HashFunction hashFunction() {
    return redis ? HashFunction.REDIS_MURMUR : HashFunction.XXH3_64;
  }

  @Override
  public HyperLogLog attach(Attachment attachment) {
    return new HyperLogLog(attachment, precision);
  }
}
