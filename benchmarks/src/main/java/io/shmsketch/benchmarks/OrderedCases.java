package io.shmsketch.benchmarks;

import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;

/** A sorted set of a million members, and the round trip to Redis. */
final class OrderedCases {
  private static final int MEMBERS = 1_000_000;
  private static final int PIPELINE = 800;

  private OrderedCases() {}

  static List<Case> all() {
    Keys members = Keys.among(MEMBERS);
    return List.of(
        Case.of(
            "Sorted set score",
            () -> {
              SkipListSet set = filled();
              return Loop.summing(members, key -> (long) set.score(key))
                  .with(() -> set.sizeInBytes() / MEMBERS + " bytes per 8-byte member");
            }),
        Case.of(
            "Sorted set score: ConcurrentSkipListMap",
            () -> {
              Map<Long, Double> map = new ConcurrentSkipListMap<>();
              members().forEach(key -> map.put(key, score(key)));
              return Loop.summing(members, key -> map.getOrDefault(key, 0.0).longValue());
            }),
        Case.of(
            "Sorted set range start",
            () -> {
              Cursor cursor = filled().cursor();
              return Loop.testing(
                  members, key -> cursor.byScore(score(~key), Double.POSITIVE_INFINITY).next());
            }),
        Case.of(
            "Sorted set range start: ConcurrentSkipListMap",
            () -> {
              ConcurrentSkipListMap<Double, Long> map = new ConcurrentSkipListMap<>();
              members().forEach(key -> map.put(score(key), key));
              return Loop.testing(members, key -> map.ceilingEntry(score(~key)) != null);
            }),
        Case.of("Sorted set rank", () -> Loop.summing(members, filled()::rank)),
        Case.of(
            "Sorted set count",
            () -> {
              SkipListSet set = filled();
              return Loop.summing(members, key -> set.count(score(key) / 2, score(key)));
            }),
        Case.of(
            "Sorted set update",
            () -> {
              SkipListSet set = filled();
              SplittableRandom random = new SplittableRandom(1);
              return Loop.testing(members, key -> set.put(key, score(random.nextLong())));
            }),
        Case.of(
            "Sorted set batch update",
            () -> {
              SkipListSet set = filled();
              SplittableRandom random = new SplittableRandom(1);
              double[] scores = new double[Case.KEYS];
              return Loop.batch(
                  keys -> {
                    members.fill(keys);
                    Arrays.setAll(scores, i -> score(random.nextLong()));
                  },
                  keys -> set.putAll(keys, scores));
            }),
        Case.of(
            "Sorted set poll and put",
            () -> {
              SkipListSet set = filled();
              ScoredMember polled = new ScoredMember();
              return Loop.testing(
                  members,
                  key ->
                      set.pollFirst(polled)
                          && set.put(polled.memberAsLong(), polled.score() + score(key)));
            }),
        Case.of("Sorted set update: pipelined Redis", PIPELINE, OrderedCases::pipelined),
        Case.of(
            "Round trip: Redis",
            1,
            () -> {
              RedisServer redis = Scratch.closeLater(new RedisServer());
              return () -> (Long) redis.call("GETBIT", "bits", "12345");
            }));
  }

  private static LongStream members() {
    return LongStream.range(0, MEMBERS).map(Keys::key);
  }

  private static double score(long random) {
    return (double) (Keys.key(random) >>> 24);
  }

  private static SkipListSet filled() throws IOException {
    SkipListSet set = Scratch.mapped(SkipListSet.spec(MEMBERS, Long.BYTES));
    set.putAll(members().toArray(), members().mapToDouble(OrderedCases::score).toArray());
    return set;
  }

  /** The commands are encoded before the clock starts. */
  private static Case.Trial pipelined() throws IOException {
    RedisServer redis = Scratch.closeLater(new RedisServer());
    SplittableRandom random = new SplittableRandom(1);
    Case.Trial trial =
        new Case.Trial() {
          private long sent;

          @Override
          public void prepare() throws IOException {
            for (int i = 0; i < PIPELINE; i++, sent++) {
              long member = Keys.key(sent < MEMBERS ? sent : random.nextInt(MEMBERS));
              redis.send(
                  "ZADD",
                  "set",
                  (long) score(random.nextLong()),
                  ByteBuffer.allocate(Long.BYTES).putLong(member).array());
            }
          }

          @Override
          public long run() throws IOException {
            long added = 0;
            for (int i = 0; i < PIPELINE; i++) {
              added += (Long) redis.reply();
            }
            return added;
          }
        };
    for (int run = 0; run < MEMBERS / PIPELINE; run++) {
      trial.prepare();
      trial.run();
    }
    return trial;
  }
}
