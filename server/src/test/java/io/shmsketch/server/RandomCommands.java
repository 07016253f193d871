package io.shmsketch.server;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Makes commands from templates, on so few keys and members that they meet each other. Some get a
 * bad word, or lose or gain one.
 */
final class RandomCommands {
  /**
   * A word in lower case is a placeholder, one that ends in {@code ?} may be left out, and a comma
   * joins words that come together. A key in {@code h} may be a HyperLogLog, which we do not let
   * string commands read, and one in {@code f} holds a number that any precision adds exactly.
   */
  private static final List<String> TEMPLATES =
      """
      GET k
      MGET k k k?
      STRLEN k
      SET k v
      SET k v NX? XX? GET? KEEPTTL?
      SET k v NX? EX,s? GET?
      SET k v XX? PX,ms? EXAT,at?
      SET k v PXAT,atms KEEPTTL?
      SETNX k v
      SETEX k s v
      PSETEX k ms v
      MSET k v k,v?
      MSETNX k v k,v?
      GETSET k v
      GETDEL k
      GETEX k EX,s? PERSIST?
      APPEND k m
      INCR k
      DECR k
      INCRBY k n
      DECRBY k n
      INCRBYFLOAT f x
      GET f
      HSET k m v m,v?
      HSET k m v m,v?
      HMSET k m v
      HSETNX k m v
      HGET k m
      HMGET k m m?
      HEXISTS k m
      HSTRLEN k m
      HDEL k m m? m?
      HINCRBY k m n
      HINCRBYFLOAT k REAL x
      HLEN k
      HGETALL k
      HKEYS k
      HVALS k
      SADD k m m? m?
      SADD k m m? m?
      SREM k m m? m?
      SISMEMBER k m
      SMISMEMBER k m m?
      SCARD k
      SMEMBERS k
      ZADD k z m z,m? z,m?
      ZADD k z m z,m? z,m?
      ZADD k NX? XX? CH? z m z,m?
      ZADD k XX? GT? LT? CH? z m z,m?
      ZADD k NX? GT? INCR z m
      ZADD k XX? LT? INCR z m z,m?
      ZINCRBY k z m
      ZREM k m m?
      ZCARD k
      ZSCORE k m
      ZMSCORE k m m?
      ZRANK k m
      ZREVRANK k m
      ZCOUNT k b b
      ZRANGE k r r REV? WITHSCORES?
      ZRANGE k b b BYSCORE REV? LIMIT,r,r? WITHSCORES?
      ZREVRANGE k r r WITHSCORES?
      ZRANGEBYSCORE k b b WITHSCORES? LIMIT,r,r?
      ZREVRANGEBYSCORE k b b WITHSCORES? LIMIT,r,r?
      ZREMRANGEBYRANK k r r
      ZREMRANGEBYSCORE k b b
      ZPOPMIN k r?
      ZPOPMAX k r?
      PFADD h i? i? i?
      PFADD h i i i i i i
      PFCOUNT h h? k?
      PFMERGE h h? h? k?
      SET h v NX?
      SADD h m
      RENAME h h
      DEL any any? any?
      UNLINK any
      EXISTS any any?
      TYPE any
      RENAME k k
      RENAMENX k k
      EXPIRE any s NX? GT?
      PEXPIRE any ms XX? LT?
      EXPIREAT any at GT? LT?
      PEXPIREAT any atms
      PERSIST any
      TTL any
      PTTL any
      EXPIRETIME any
      PEXPIRETIME any
      KEYS p
      DBSIZE
      MULTI
      EXEC
      EXEC
      DISCARD
      """
          .lines()
          .toList();

  private static final long YEAR_2036 = 2_100_000_000;

  private final SplittableRandom random;
  private long deadlines;

  RandomCommands(long seed) {
    random = new SplittableRandom(seed);
  }

  List<String> next() {
    List<String> words = new ArrayList<>();
    String template = random.nextInt(2000) == 0 ? "FLUSHALL" : pick(TEMPLATES);
    for (String part : template.split(" ", -1)) {
      if (!part.endsWith("?") || random.nextInt(3) == 0) {
        for (String word : part.replace("?", "").split(",", -1)) {
          words.add(fill(word));
        }
      }
    }
    // Later releases of Redis gave the ranks an option, and changed what a bad EXEC says.
    if (random.nextInt(25) == 0 && words.size() > 1 && !template.contains("RANK k m")) {
      if (random.nextBoolean()) {
        words.remove(words.size() - 1);
      } else {
        words.add("junk");
      }
    }
    return words;
  }

  private String fill(String word) {
    return switch (word) {
      case "k" -> pick("a", "b", "c", "user:1", "keys", "../x/\377\0", "", "long".repeat(60));
      case "h" -> pick("hll1", "hll2", "hll3");
      case "f" -> pick("f1", "f2");
      case "any" -> fill(pick("k", "k", "k", "h"));
      case "m" -> pick("m", "n", "o", "p", "1", "", "\r\n\377", "wide".repeat(40));
      case "v" -> pick("v", "", "7", "-3", "007", "\0\r\n", "9223372036854775800");
      case "i" -> "item" + random.nextInt(300);
      case "n" ->
          pick("1", "-1", "5", "0", "x", "+1", "1.0", "" + Long.MAX_VALUE, "" + Long.MIN_VALUE);
      case "x" -> pick("1", "-0.25", "2.5", "1e2", ".5", "x", "", "1d");
      case "z" -> pick("1", "2", "2", "3", "-1.5", "0.125", "0", "1e3", "inf", "-inf", "nan", "1f");
      case "b" ->
          pick("-inf", "-inf", "+inf", "+inf", "(inf", "(-inf", "1", "(1", "2", "(3", "0", "x");
      case "r" -> pick("0", "0", "1", "2", "-1", "-1", "-2", "100", "-100", "x");
      case "p" -> pick("*", "?", "h*", "[a-b]", "[^a]*", "*s*", "\\a", "*:?", "l*g*g");
      case "s" -> deadline(0, 1);
      case "ms" -> deadline(0, 1000);
      case "at" -> deadline(YEAR_2036, 1);
      case "atms" -> deadline(YEAR_2036, 1000);
      default -> word;
    };
  }

  /** No two are near each other or near now, so no reply depends on the moment of a command. */
  private String deadline(long fromSeconds, long unit) {
    long seconds = fromSeconds + 1000 * (1 + (++deadlines * 7919) % 100_003);
    return random.nextInt(6) == 0 ? pick("0", "-5", "x") : Long.toString(seconds * unit);
  }

  private String pick(String... choices) {
    return pick(List.of(choices));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
