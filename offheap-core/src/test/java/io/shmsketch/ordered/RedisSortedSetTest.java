package io.shmsketch.ordered;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisSortedSetTest {
  @Test
  void answersAsARealServerDoes() throws IOException {
    assumeTrue(RedisServer.isInstalled(), "redis-server is not installed");
    try (RedisServer redis = new RedisServer()) {
      for (long seed = 0; seed < 12; seed++) {
        SetModel.run(seed, 2000, new Zset(redis, "set" + seed));
      }
    }
  }

  private record Zset(RedisServer redis, String key) implements SetModel.Reference {
    private static double number(Object reply) {
      return reply instanceof byte[] text
          ? Double.parseDouble(new String(text, US_ASCII).replace("inf", "Infinity")) + 0.0
          : Double.NaN;
    }

    private static List<String> members(Object reply) {
      List<?> items = (List<?>) reply;
      return IntStream.range(0, items.size() / 2)
          .mapToObj(
              i ->
                  new String((byte[]) items.get(2 * i), UTF_8) + "=" + number(items.get(2 * i + 1)))
          .toList();
    }

    @Override
    public boolean put(String member, double score, boolean replace) throws IOException {
      Object added =
          replace
              ? redis.call("ZADD", key, score, member)
              : redis.call("ZADD", key, "NX", score, member);
      return (Long) added == 1;
    }

    @Override
    public double increment(String member, double delta) throws IOException {
      return number(redis.call("ZINCRBY", key, delta, member));
    }

    @Override
    public boolean remove(String member) throws IOException {
      return (Long) redis.call("ZREM", key, member) == 1;
    }

    @Override
    public double score(String member) throws IOException {
      return number(redis.call("ZSCORE", key, member));
    }

    @Override
    public long rank(String member) throws IOException {
      return redis.call("ZRANK", key, member) instanceof Long rank ? rank : -1;
    }

    @Override
    public List<String> byScore(double from, double to, boolean descending) throws IOException {
      String end = to == Double.POSITIVE_INFINITY ? "+inf" : "(" + to;
      return members(
          descending
              ? redis.call("ZREVRANGEBYSCORE", key, end, from, "WITHSCORES")
              : redis.call("ZRANGEBYSCORE", key, from, end, "WITHSCORES"));
    }

    @Override
    public List<String> byRank(int from, int to, boolean descending) throws IOException {
      return to == 0
          ? List.of()
          : members(
              redis.call(descending ? "ZREVRANGE" : "ZRANGE", key, from, to - 1, "WITHSCORES"));
    }
  }
}
