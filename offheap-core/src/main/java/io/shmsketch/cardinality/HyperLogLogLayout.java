package io.shmsketch.cardinality;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.kernel.hll.Registers;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;

/**
 * The size of a HyperLogLog, whose body is its registers in order, a byte each.
 *
 * @param redis whether keys are hashed as Redis hashes them, so that values can be exchanged with
 *     it
 */
record HyperLogLogLayout(int precision, boolean redis) implements Layout<HyperLogLog> {
  private static final SketchOption REDIS =
      new SketchOption("redis", SketchOption.Kind.FLAG, "", "Hashes and counts as Redis does.");

  static final TypeDescriptor<HyperLogLog> TYPE =
      new TypeDescriptor<>(
          "hll",
          HyperLogLog.class,
          words -> new HyperLogLogLayout(Registers.checkPrecision(words[0]), words[1] != 0),
          List.of(CommonOptions.PRECISION, REDIS),
          options ->
              Spec.of(
                  new HyperLogLogLayout(
                      Registers.checkPrecision(
                          options.integer(CommonOptions.PRECISION, Registers.DEFAULT_PRECISION)),
                      options.has(REDIS))),
          keys -> HyperLogLog.spec(CommonOptions.examplePrecision(keys)));

  HyperLogLogLayout {
    Registers.checkPrecision(precision);
    if (redis && precision != RedisValue.PRECISION) {
      throw new IllegalArgumentException(
          "a Redis-compatible sketch has precision 14, not " + precision);
    }
  }

  @Override
  public TypeDescriptor<HyperLogLog> type() {
    return TYPE;
  }

  @Override
  public boolean absorbs(Layout<?> source) {
    return (source instanceof HyperLogLogLayout plain && plain.precision >= precision)
        || (source instanceof WindowedHyperLogLogLayout windowed
            && windowed.precision() >= precision);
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
