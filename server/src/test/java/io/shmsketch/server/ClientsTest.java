package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.lettuce.core.RedisURI;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.sync.RedisCommands;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.Response;
import redis.clients.jedis.params.SetParams;

/** Real clients work unchanged, each through its own calls for the sketches. */
@Tag("slow")
class ClientsTest extends ServerFixture {
  @ParameterizedTest
  @EnumSource(names = {"RESP2", "RESP3"})
  void jedis(RedisProtocol protocol) throws IOException {
    InetSocketAddress address = listenOnTcp();
    try (RedisClient jedis =
        RedisClient.builder()
            .hostAndPort(new HostAndPort(address.getAddress().getHostAddress(), address.getPort()))
            .clientConfig(
                DefaultJedisClientConfig.builder()
                    .protocol(protocol)
                    .password("sesame")
                    .timeoutMillis(60_000)
                    .build())
            .build()) {
      assertThat(jedis.set("a", "1", SetParams.setParams().nx().ex(100))).isEqualTo("OK");
      assertThat(jedis.hset("h", Map.of("f", "v"))).isEqualTo(1);
      assertThat(jedis.hgetAll("h")).isEqualTo(Map.of("f", "v"));
      assertThat(jedis.hexpire("h", 100, "f")).containsExactly(1L);
      assertThat(jedis.zadd("z", 1.5, "m")).isEqualTo(1);
      assertThat(jedis.zrangeWithScores("z", 0, -1).get(0).getScore()).isEqualTo(1.5);
      assertThat(jedis.bfMAdd("b", "x", "x")).containsExactly(true, false);
      assertThat(jedis.bfInfo("b")).containsEntry("Number of items inserted", 1L);
      assertThat(jedis.cfAdd("c", "x")).isTrue();
      assertThat(jedis.cfCount("c", "x")).isEqualTo(1);
      jedis.cmsInitByProb("m", 0.01, 0.01);
      assertThat(jedis.cmsIncrBy("m", "x", 3)).isEqualTo(3);
      jedis.topkReserve("t", 1);
      jedis.topkAdd("t", "x", "y", "y");
      assertThat(jedis.topkListWithCount("t")).isEqualTo(Map.of("y", 2L));
      jedis.tdigestCreate("d");
      jedis.tdigestAdd("d", 1, 2, 3, 4);
      assertThat(jedis.tdigestCDF("d", 2.5)).containsExactly(0.5);
      try (AbstractPipeline pipeline = jedis.pipelined()) {
        pipeline.pfadd("p", "x", "y");
        Response<Long> count = pipeline.pfcount("p");
        pipeline.sync();
        assertThat(count.get()).isEqualTo(2);
      }
    }
  }

  @Test
  void lettuce() throws IOException {
    InetSocketAddress address = listenOnTcp();
    RedisURI uri =
        RedisURI.Builder.redis(address.getAddress().getHostAddress(), address.getPort())
            .withPassword("sesame")
            .build();
    try (io.lettuce.core.RedisClient lettuce = io.lettuce.core.RedisClient.create(uri);
        StatefulRedisConnection<String, String> connection = lettuce.connect()) {
      RedisCommands<String, String> redis = connection.sync();
      assertThat(redis.set("a", "1", SetArgs.Builder.nx().ex(100))).isEqualTo("OK");
      redis.multi();
      redis.incr("a");
      redis.sadd("s", "x", "y");
      assertThat(redis.exec()).containsExactly(2L, 2L);
      assertThat(redis.smembers("s")).containsOnly("x", "y");
      assertThat(redis.zaddincr("z", 1.5, "m")).isEqualTo(1.5);
      assertThat(redis.zpopmin("z").getValue()).isEqualTo("m");
      assertThat(redis.pfadd("p", "x")).isEqualTo(1);
      assertThat(redis.scan().getKeys()).containsOnly("a", "s", "p");
      assertThat(redis.command()).hasSize(redis.commandCount().intValue());
      assertThat(redis.bfAdd("b", "x")).isTrue();
      assertThat(redis.bfMExists("b", "x", "y")).containsExactly(true, false);
      assertThat(redis.cfAdd("c", "x")).isTrue();
      redis.topKReserve("t", 1);
      redis.topKAdd("t", "x");
      assertThat(redis.topKList("t")).hasSize(1);
    }
  }

  @Test
  void redisPy() throws IOException {
    assertThat(run(Scripts.python("client.py", server.socket()))).isEqualTo("done");
  }

  @Test
  void nodeRedis() throws IOException {
    assertThat(run(Scripts.node("client.js", server.socket()))).isEqualTo("done");
  }

  @Test
  void redisCli() throws IOException {
    String script =
        """
        cli() { redis-cli -s "$0" "$@"; }
        cli BF.ADD b x
        cli -3 BF.EXISTS b x
        printf 'SET "a b" 1\\r\\nINCR "a b"\\r\\n' | cli --pipe | tail -n 1
        echo 'GET "a b"' | cli
        cli --scan --pattern 'b*'
        """;
    assertThat(run(List.of("sh", "-ec", script, server.socket().toString())).lines())
        .containsExactly("1", "(true)", "errors: 0, replies: 2", "2", "b");
  }

  private InetSocketAddress listenOnTcp() throws IOException {
    restart(options -> options.tcp(AccessTest.LOOPBACK).password("sesame"));
    return server.address().orElseThrow();
  }

  private static String run(List<String> command) throws IOException {
    try (ChildJvm process = ChildJvm.start(command)) {
      return process.finish();
    }
  }
}
