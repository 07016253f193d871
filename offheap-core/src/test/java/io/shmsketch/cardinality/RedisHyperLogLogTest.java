package io.shmsketch.cardinality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.SketchFormatException;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedisHyperLogLogTest {
  private static HyperLogLog counting(int from, int to) {
    HyperLogLog sketch = HyperLogLog.redisSpec().allocateDirect();
    IntStream.range(from, to).forEach(i -> sketch.add("key:" + i));
    return sketch;
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "100, 100", "1000, 1008", "10000, 10107", "40000, 39993"})
  void countsAreThoseOfRedis(int keys, long count) {
    assertThat(counting(0, keys).estimate()).isEqualTo(count);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 50_000})
  void valuesGoBothWaysWithARealServer(int keys) throws IOException {
    assumeTrue(RedisServer.isInstalled(), "redis-server is not installed");
    try (RedisServer redis = new RedisServer()) {
      redis.call(
          Stream.concat(Stream.of("PFADD", "h"), IntStream.range(0, keys).mapToObj(i -> "key:" + i))
              .toArray());
      byte[] value = (byte[]) redis.call("GET", "h");
      assertThat(value[4]).as("sparse").isEqualTo((byte) (keys < 1000 ? 1 : 0));
      HyperLogLog sketch = HyperLogLog.redisSpec().allocateDirect();
      sketch.mergeRedisValue(value);
      assertThat(sketch.toByteArray()).isEqualTo(counting(0, keys).toByteArray());
      assertThat(redis.call("PFCOUNT", "h")).isEqualTo(sketch.estimate());

      for (int length = 0; length < 2000; length++) {
        String key = "é".repeat(length % 23) + length;
        sketch.add(key);
        redis.call("PFADD", "h", key);
      }
      redis.call("SET", "ours", sketch.toRedisValue());
      assertThat(redis.call("PFCOUNT", "ours"))
          .isEqualTo(redis.call("PFCOUNT", "h"))
          .isEqualTo(sketch.estimate());
      assertThat(redis.call("PFCOUNT", "ours", "h")).isEqualTo(sketch.estimate());
    }
  }

  @Test
  void aBadValueOrSketchIsRefusedAndChangesNothing() {
    byte[] value = counting(0, 500).toRedisValue();
    HyperLogLog sketch = counting(0, 0);
    for (byte[] bad :
        List.of(new byte[0], Arrays.copyOf(value, 999), Arrays.copyOf(value, value.length + 2))) {
      assertThatThrownBy(() -> sketch.mergeRedisValue(bad))
          .isInstanceOf(SketchFormatException.class);
    }
    assertThat(sketch.estimate()).isZero();
    HyperLogLog plain = HyperLogLog.spec(14).allocateDirect();
    assertThatThrownBy(() -> plain.mergeRedisValue(value)).hasMessageContaining("Redis-compatible");
    assertThatThrownBy(() -> plain.merge(sketch)).hasMessageContaining("hash");
  }
}
