package io.shmsketch.benchmarks.suites;

import io.shmsketch.KeyBatch;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Floor;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.benchmarks.timing.Trial;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.PutRule;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;

/** A sorted set of a million members, beside the JDK's maps and a local Redis. */
final class SortedSetSuite extends Suite {
  private static final int MEMBERS = 1_000_000;
  private static final int PIPELINE = 800;

  SortedSetSuite() {
    Keys members = Keys.among(MEMBERS);
    time(
        "Sorted set score",
        () -> {
          SkipListSet set = filled("");
          return Loop.summing(members, key -> (long) set.score(key));
        });
    time(
        "Sorted set batch score",
        () -> {
          SkipListSet set = filled("");
          double[] scores = new double[Case.KEYS];
          return Loop.batch(members, keys -> set.scoreEach(keys, scores));
        });
    time(
        "Sorted set score: ConcurrentHashMap",
        () -> {
          Map<Long, Double> map = new ConcurrentHashMap<>();
          members().forEach(key -> map.put(key, score(key)));
          return Loop.summing(members, key -> map.getOrDefault(key, 0.0).longValue());
        });
    // A bucket leads to a member's record, so the second miss waits for the first.
    floor(
        "Sorted set score",
        () -> SkipListSet.spec(MEMBERS, Long.BYTES),
        (buffer, blocks, hash) ->
            Floor.read(buffer, blocks, (Floor.read(buffer, blocks, hash) + hash) * Keys.GOLDEN));
    time(
        "Sorted set range start",
        () -> {
          Cursor cursor = filled("").cursor();
          return Loop.testing(
              members, key -> cursor.byScore(score(~key), Double.POSITIVE_INFINITY).next());
        });
    time(
        "Sorted set range start: ConcurrentSkipListMap",
        () -> {
          ConcurrentSkipListMap<Double, Long> map = new ConcurrentSkipListMap<>();
          members().forEach(key -> map.put(score(key), key));
          return Loop.testing(members, key -> map.ceilingEntry(score(~key)) != null);
        });
    for (String mode : MODES) {
      time(
          "Sorted set update" + mode,
          () -> {
            SkipListSet set = filled(mode);
            SplittableRandom random = new SplittableRandom(1);
            return Loop.testing(members, key -> set.put(key, score(random.nextLong())));
          });
    }
    time(
        "Sorted set put that drops the lowest",
        () -> {
          SkipListSet set = filled("");
          SplittableRandom random = new SplittableRandom(1);
          ScoredMember lowest = new ScoredMember();
          return Loop.testing(
              members,
              key ->
                  set.first(lowest)
                      && set.put(
                          random.nextLong(), lowest.score() + 1 + score(key), PutRule.DROP_LOWEST));
        });
    time("Sorted set range removal, per member", SortedSetSuite::rangeRemoval);
    time(
        new Case("Sorted set update: pipelined Redis", PIPELINE, false, SortedSetSuite::pipelined));
    goalAgainst("pipelined Redis", "Sorted set update", 2);
    goalAgainst("pipelined Redis", "Sorted set update" + ALONE, 5);
    goalAgainst("ConcurrentHashMap", "Sorted set score", 1);
    goal("Sorted set batch score", "Sorted set score: ConcurrentHashMap", 2);

    survey(
        SkipListSet.spec(Specimen.SMALL, Specimen.MAX_KEY_BYTES),
        SkipListSet.spec(1 << 20, Long.BYTES),
        1 << 19);
  }

  private static LongStream members() {
    return Keys.first(MEMBERS);
  }

  private static double score(long random) {
    return (double) (Keys.key(random) >>> 24);
  }

  private static SkipListSet filled(String mode) throws IOException {
    SkipListSet set = Scratch.mapped(in(mode, SkipListSet.spec(MEMBERS, Long.BYTES)));
    set.putAll(members().toArray(), members().mapToDouble(SortedSetSuite::score).toArray());
    return set;
  }

  /** Each run removes a range of ranks, which is put back before the clock starts again. */
  private static Trial rangeRemoval() throws IOException {
    SkipListSet set = filled("");
    Cursor cursor = set.cursor();
    SplittableRandom random = new SplittableRandom(1);
    return new Trial() {
      private final KeyBatch removed = new KeyBatch();
      private final double[] scores = new double[Case.KEYS];
      private int from;

      @Override
      public void prepare() {
        set.putAll(removed, scores);
        removed.clear();
        from = random.nextInt(MEMBERS - Case.KEYS);
        for (cursor.byRank(from, (long) from + Case.KEYS); cursor.next(); ) {
          scores[removed.size()] = cursor.current().score();
          removed.add(cursor.current().memberAsLong());
        }
      }

      @Override
      public long run() {
        return set.removeByRank(from, (long) from + Case.KEYS);
      }
    };
  }

  /** The commands are encoded before the clock starts. */
  private static Trial pipelined() throws IOException {
    RedisServer redis = Scratch.closeLater(new RedisServer());
    SplittableRandom random = new SplittableRandom(1);
    Trial trial =
        new Trial() {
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

          @Override
          public long bytesElsewhere() throws IOException {
            return (Long) redis.call("MEMORY", "USAGE", "set", "SAMPLES", "0");
          }
        };
    for (int run = 0; run < MEMBERS / PIPELINE; run++) {
      trial.prepare();
      trial.run();
    }
    return trial;
  }
}
