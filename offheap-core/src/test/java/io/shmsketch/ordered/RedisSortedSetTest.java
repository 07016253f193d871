package io.shmsketch.ordered;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisSortedSetTest {
  @Test
  void answersAsARealServerDoes() throws IOException {
    assumeTrue(RedisServer.isInstalled(), "redis-server is not installed");
    try (RedisServer redis = new RedisServer()) {
      for (long seed = 0; seed < 12; seed++) {
        SetModel.run(seed, Effort.of(500, 2000), new Zset(redis, "set" + seed));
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
    public boolean put(String member, double score) throws IOException {
      return (Long) redis.call("ZADD", key, score, member) == 1;
    }

    @Override
    public boolean putIf(String member, double score, List<String> options) throws IOException {
      List<Object> command = new ArrayList<>(List.of("ZADD", key, "CH"));
      command.addAll(options);
      command.addAll(List.of(score, member));
      boolean changed = (Long) redis.call(command.toArray()) == 1;
      // Redis reports a change, and an allowed put of the same score makes none.
      return changed || (List.of("XX").containsAll(options) && score(member) == score);
    }

    @Override
    public long removeByScore(double from, double to) throws IOException {
      return (Long) redis.call("ZREMRANGEBYSCORE", key, from, end(to));
    }

    @Override
    public long removeByRank(int from, int to) throws IOException {
      return to == 0 ? 0 : (Long) redis.call("ZREMRANGEBYRANK", key, from, to - 1);
    }

    private static String end(double to) {
      return to == Double.POSITIVE_INFINITY ? "+inf" : "(" + to;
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
    public long rank(String member, boolean reverse) throws IOException {
      return redis.call(reverse ? "ZREVRANK" : "ZRANK", key, member) instanceof Long rank
          ? rank
          : -1;
    }

    @Override
    public List<String> byScore(double from, double to, boolean descending) throws IOException {
      return members(
          descending
              ? redis.call("ZREVRANGEBYSCORE", key, end(to), from, "WITHSCORES")
              : redis.call("ZRANGEBYSCORE", key, from, end(to), "WITHSCORES"));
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
