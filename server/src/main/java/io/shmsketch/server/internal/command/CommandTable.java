package io.shmsketch.server.internal.command;

import static io.shmsketch.server.internal.command.exact.Expiry.EX;
import static io.shmsketch.server.internal.command.exact.Expiry.EXAT;
import static io.shmsketch.server.internal.command.exact.Expiry.PX;
import static io.shmsketch.server.internal.command.exact.Expiry.PXAT;
import static io.shmsketch.server.internal.dispatch.Command.Keys.ALL;
import static io.shmsketch.server.internal.dispatch.Command.Keys.MERGE;
import static io.shmsketch.server.internal.dispatch.Command.Keys.NONE;
import static io.shmsketch.server.internal.dispatch.Command.Keys.ONE;
import static io.shmsketch.server.internal.dispatch.Command.Keys.PAIRS;
import static io.shmsketch.server.internal.dispatch.Command.Keys.TWO;
import static io.shmsketch.server.internal.dispatch.Command.Kind.ALONE;
import static io.shmsketch.server.internal.dispatch.Command.Kind.CONTROL;
import static io.shmsketch.server.internal.dispatch.Command.Kind.GREETING;
import static io.shmsketch.server.internal.dispatch.Command.Kind.PARTING;
import static io.shmsketch.server.internal.dispatch.Command.Kind.PLAIN;
import static io.shmsketch.server.internal.dispatch.Command.Kind.READ;
import static io.shmsketch.server.internal.dispatch.Command.Kind.WRITE;
import static io.shmsketch.server.internal.dispatch.Command.Kind.WRITE_ALL;

import io.shmsketch.server.internal.command.exact.AnyKey;
import io.shmsketch.server.internal.command.exact.FieldExpiries;
import io.shmsketch.server.internal.command.exact.Hashes;
import io.shmsketch.server.internal.command.exact.KeyLists;
import io.shmsketch.server.internal.command.exact.Sets;
import io.shmsketch.server.internal.command.exact.Strings;
import io.shmsketch.server.internal.command.exact.Throttle;
import io.shmsketch.server.internal.command.ordered.SortedSetAdd;
import io.shmsketch.server.internal.command.ordered.SortedSetRanges;
import io.shmsketch.server.internal.command.ordered.SortedSets;
import io.shmsketch.server.internal.command.sketch.BloomFilters;
import io.shmsketch.server.internal.command.sketch.CuckooFilters;
import io.shmsketch.server.internal.command.sketch.DigestQueries;
import io.shmsketch.server.internal.command.sketch.Digests;
import io.shmsketch.server.internal.command.sketch.DistinctCounts;
import io.shmsketch.server.internal.command.sketch.Frequencies;
import io.shmsketch.server.internal.command.sketch.TopLists;
import io.shmsketch.server.internal.dispatch.Command;
import io.shmsketch.server.internal.dispatch.Command.Probe;
import io.shmsketch.server.internal.dispatch.Commands;
import io.shmsketch.server.internal.dispatch.Dispatcher;
import io.shmsketch.server.internal.dispatch.Series;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Every command, with the columns of a {@link Command}. Dispatch, the reply to {@code COMMAND} and
 * the manual's list all come from here.
 */
public final class CommandTable {
  private final List<Command> rows = new ArrayList<>();
  private final Map<String, String> unsupported = new HashMap<>();
  private String group = "";
  private Probe probe = Probe.NOTHING;

  private CommandTable() {}

  public static Commands commands() {
    CommandTable table = new CommandTable();
    table.declareCommands();
    table.declareUnsupported();
    return new Commands(table.rows, table.unsupported);
  }

  private void declareCommands() {
    group("Strings", Probe.KEY);
    add("GET", 2, READ, ONE, Strings::get);
    add("MGET", -2, READ, ALL, Strings::mget);
    add("STRLEN", 2, READ, ONE, Strings::strlen);
    add("SET", -3, WRITE, ONE, Strings::set, Strings::setEach);
    add("SETNX", 3, WRITE, ONE, Strings::setnx);
    add("SETEX", 4, WRITE, ONE, call -> Strings.setex(call, EX));
    add("PSETEX", 4, WRITE, ONE, call -> Strings.setex(call, PX));
    add("MSET", -3, WRITE, PAIRS, Strings::mset);
    add("MSETNX", -3, WRITE, PAIRS, Strings::msetnx);
    add("GETSET", 3, WRITE, ONE, Strings::getset);
    add("GETDEL", 2, WRITE, ONE, Strings::getdel);
    add("GETEX", -2, WRITE, ONE, Strings::getex);
    add("DELIFEQ", 3, WRITE, ONE, Strings::delifeq);
    add("APPEND", 3, WRITE, ONE, Strings::append);
    add("INCR", 2, WRITE, ONE, call -> Strings.incr(call, 1), Strings::incrEach);
    add("DECR", 2, WRITE, ONE, call -> Strings.incr(call, -1));
    add("INCRBY", 3, WRITE, ONE, Strings::incrby, Strings::incrEach);
    add("DECRBY", 3, WRITE, ONE, Strings::decrby);
    add("INCRBYFLOAT", 3, WRITE, ONE, Strings::incrbyfloat);

    group("Hashes", Probe.MEMBER);
    add("HGET", 3, READ, ONE, Hashes::hget);
    add("HMGET", -3, READ, ONE, Hashes::hmget);
    add("HEXISTS", 3, READ, ONE, Hashes::hexists);
    add("HSTRLEN", 3, READ, ONE, Hashes::hstrlen);
    add("HLEN", 2, READ, ONE, Hashes::hlen);
    add("HGETALL", 2, READ, ONE, call -> Hashes.list(call, true, true));
    add("HKEYS", 2, READ, ONE, call -> Hashes.list(call, true, false));
    add("HVALS", 2, READ, ONE, call -> Hashes.list(call, false, true));
    add("HSCAN", -3, READ, ONE, Hashes::hscan);
    add("HSET", -4, WRITE, ONE, Hashes::hset);
    add("HMSET", -4, WRITE, ONE, Hashes::hmset);
    add("HSETNX", 4, WRITE, ONE, Hashes::hsetnx);
    add("HDEL", -3, WRITE, ONE, Hashes::hdel);
    add("HINCRBY", 4, WRITE, ONE, Hashes::hincrby);
    add("HINCRBYFLOAT", 4, WRITE, ONE, Hashes::hincrbyfloat);
    add("HEXPIRE", -6, WRITE, ONE, call -> FieldExpiries.hexpire(call, EX));
    add("HPEXPIRE", -6, WRITE, ONE, call -> FieldExpiries.hexpire(call, PX));
    add("HEXPIREAT", -6, WRITE, ONE, call -> FieldExpiries.hexpire(call, EXAT));
    add("HPEXPIREAT", -6, WRITE, ONE, call -> FieldExpiries.hexpire(call, PXAT));
    add("HPERSIST", -5, WRITE, ONE, FieldExpiries::hpersist);
    add("HTTL", -5, READ, ONE, call -> FieldExpiries.httl(call, EX));
    add("HPTTL", -5, READ, ONE, call -> FieldExpiries.httl(call, PX));

    group("Sets", Probe.MEMBER);
    add("SADD", -3, WRITE, ONE, Sets::sadd, Sets::saddEach);
    add("SREM", -3, WRITE, ONE, Sets::srem);
    add("SISMEMBER", 3, READ, ONE, Sets::sismember);
    add("SMISMEMBER", -3, READ, ONE, Sets::smismember);
    add("SCARD", 2, READ, ONE, Sets::scard);
    add("SMEMBERS", 2, READ, ONE, Sets::smembers);
    add("SSCAN", -3, READ, ONE, Sets::sscan);

    group("Sorted sets", Probe.LAST_MEMBER);
    add("ZADD", -4, WRITE, ONE, SortedSetAdd::zadd, SortedSetAdd::zaddEach);
    add("ZINCRBY", 4, WRITE, ONE, SortedSetAdd::zincrby);
    add("ZREM", -3, WRITE, ONE, SortedSets::zrem);
    add("ZPOPMIN", -2, WRITE, ONE, call -> SortedSets.zpop(call, false));
    add("ZPOPMAX", -2, WRITE, ONE, call -> SortedSets.zpop(call, true));
    add("ZREMRANGEBYRANK", 4, WRITE, ONE, SortedSetRanges::zremrangebyrank);
    add("ZREMRANGEBYSCORE", 4, WRITE, ONE, SortedSetRanges::zremrangebyscore);
    add("ZCARD", 2, READ, ONE, SortedSets::zcard);
    add("ZSCORE", 3, READ, ONE, SortedSets::zscore);
    add("ZMSCORE", -3, READ, ONE, SortedSets::zmscore);
    add("ZRANK", -3, READ, ONE, call -> SortedSets.zrank(call, false));
    add("ZREVRANK", -3, READ, ONE, call -> SortedSets.zrank(call, true));
    add("ZCOUNT", 4, READ, ONE, SortedSetRanges::zcount);
    add("ZRANGE", -4, READ, ONE, call -> SortedSetRanges.zrange(call, false, false));
    add("ZREVRANGE", -4, READ, ONE, call -> SortedSetRanges.zrange(call, false, true));
    add("ZRANGEBYSCORE", -4, READ, ONE, call -> SortedSetRanges.zrange(call, true, false));
    add("ZREVRANGEBYSCORE", -4, READ, ONE, call -> SortedSetRanges.zrange(call, true, true));
    add("ZSCAN", -3, READ, ONE, SortedSets::zscan);

    group("Rate limits", Probe.NOTHING);
    add("CL.THROTTLE", -5, WRITE, ONE, Throttle::throttle);

    group("HyperLogLog", Probe.NOTHING);
    add("PFADD", -2, WRITE, ONE, DistinctCounts::pfadd);
    add("PFCOUNT", -2, READ, ALL, DistinctCounts::pfcount);
    add("PFMERGE", -2, WRITE, ALL, DistinctCounts::pfmerge);

    group("Bloom filters", Probe.NOTHING);
    add("BF.RESERVE", -4, WRITE, ONE, BloomFilters::reserve);
    add("BF.ADD", 3, WRITE, ONE, BloomFilters::add);
    add("BF.MADD", -3, WRITE, ONE, BloomFilters::madd);
    add("BF.INSERT", -4, WRITE, ONE, BloomFilters::insert);
    add("BF.EXISTS", 3, READ, ONE, BloomFilters::exists);
    add("BF.MEXISTS", -3, READ, ONE, BloomFilters::mexists);
    add("BF.CARD", 2, READ, ONE, BloomFilters::card);
    add("BF.INFO", -2, READ, ONE, BloomFilters::info);

    group("Cuckoo filters", Probe.NOTHING);
    add("CF.RESERVE", -3, WRITE, ONE, CuckooFilters::reserve);
    add("CF.ADD", 3, WRITE, ONE, call -> CuckooFilters.add(call, false));
    add("CF.ADDNX", 3, WRITE, ONE, call -> CuckooFilters.add(call, true));
    add("CF.INSERT", -4, WRITE, ONE, call -> CuckooFilters.insert(call, false));
    add("CF.INSERTNX", -4, WRITE, ONE, call -> CuckooFilters.insert(call, true));
    add("CF.DEL", 3, WRITE, ONE, CuckooFilters::del);
    add("CF.EXISTS", 3, READ, ONE, BloomFilters::exists);
    add("CF.MEXISTS", -3, READ, ONE, BloomFilters::mexists);
    add("CF.COUNT", 3, READ, ONE, CuckooFilters::count);
    add("CF.INFO", 2, READ, ONE, CuckooFilters::info);

    group("Count-Min", Probe.NOTHING);
    add("CMS.INITBYDIM", 4, WRITE, ONE, Frequencies::initbydim);
    add("CMS.INITBYPROB", 4, WRITE, ONE, Frequencies::initbyprob);
    add("CMS.INCRBY", -4, WRITE, ONE, Frequencies::incrby);
    add("CMS.MERGE", -4, WRITE, MERGE, Frequencies::merge);
    add("CMS.QUERY", -3, READ, ONE, Frequencies::query);
    add("CMS.INFO", 2, READ, ONE, Frequencies::info);

    group("Top keys", Probe.NOTHING);
    add("TOPK.RESERVE", -3, WRITE, ONE, TopLists::reserve);
    add("TOPK.ADD", -3, WRITE, ONE, call -> TopLists.add(call, 1));
    add("TOPK.INCRBY", -4, WRITE, ONE, call -> TopLists.add(call, 2));
    add("TOPK.QUERY", -3, READ, ONE, TopLists::query);
    add("TOPK.COUNT", -3, READ, ONE, TopLists::count);
    add("TOPK.LIST", -2, READ, ONE, TopLists::list);
    add("TOPK.INFO", 2, READ, ONE, TopLists::info);

    group("Quantiles", Probe.NOTHING);
    add("TDIGEST.CREATE", -2, WRITE, ONE, Digests::create);
    add("TDIGEST.ADD", -3, WRITE, ONE, Digests::add);
    add("TDIGEST.MERGE", -4, WRITE, MERGE, Digests::merge);
    add("TDIGEST.RESET", 2, WRITE, ONE, Digests::reset);
    add("TDIGEST.QUANTILE", -3, READ, ONE, DigestQueries::quantile);
    add("TDIGEST.CDF", -3, READ, ONE, DigestQueries::cdf);
    add("TDIGEST.MIN", 2, READ, ONE, call -> DigestQueries.extreme(call, 0));
    add("TDIGEST.MAX", 2, READ, ONE, call -> DigestQueries.extreme(call, 1));
    add("TDIGEST.RANK", -3, READ, ONE, call -> DigestQueries.rank(call, false));
    add("TDIGEST.REVRANK", -3, READ, ONE, call -> DigestQueries.rank(call, true));
    add("TDIGEST.BYRANK", -3, READ, ONE, call -> DigestQueries.byRank(call, false));
    add("TDIGEST.BYREVRANK", -3, READ, ONE, call -> DigestQueries.byRank(call, true));
    add("TDIGEST.TRIMMED_MEAN", 4, READ, ONE, DigestQueries::trimmedMean);
    add("TDIGEST.INFO", 2, READ, ONE, DigestQueries::info);

    group("Any key", Probe.NOTHING);
    add("DEL", -2, WRITE, ALL, AnyKey::del);
    add("UNLINK", -2, WRITE, ALL, AnyKey::del);
    add("EXISTS", -2, READ, ALL, AnyKey::exists);
    add("TYPE", 2, READ, ONE, AnyKey::type);
    add("RENAME", 3, WRITE, TWO, AnyKey::rename);
    add("RENAMENX", 3, WRITE, TWO, AnyKey::renamenx);
    add("EXPIRE", -3, WRITE, ONE, call -> AnyKey.expire(call, EX));
    add("PEXPIRE", -3, WRITE, ONE, call -> AnyKey.expire(call, PX));
    add("EXPIREAT", -3, WRITE, ONE, call -> AnyKey.expire(call, EXAT));
    add("PEXPIREAT", -3, WRITE, ONE, call -> AnyKey.expire(call, PXAT));
    add("PERSIST", 2, WRITE, ONE, AnyKey::persist);
    add("TTL", 2, READ, ONE, call -> AnyKey.ttl(call, EX));
    add("PTTL", 2, READ, ONE, call -> AnyKey.ttl(call, PX));
    add("EXPIRETIME", 2, READ, ONE, call -> AnyKey.ttl(call, EXAT));
    add("PEXPIRETIME", 2, READ, ONE, call -> AnyKey.ttl(call, PXAT));

    group("The store", Probe.NOTHING);
    add("SCAN", -2, READ, NONE, KeyLists::scan);
    add("KEYS", 2, READ, NONE, KeyLists::keys);
    add("DBSIZE", 1, READ, NONE, KeyLists::dbsize);
    add("FLUSHDB", -1, WRITE_ALL, NONE, AnyKey::flush);
    add("FLUSHALL", -1, WRITE_ALL, NONE, AnyKey::flush);
    add("SAVE", 1, ALONE, NONE, Introspection::save);

    group("Transactions", Probe.NOTHING);
    add("MULTI", 1, CONTROL, NONE, Dispatcher::multi);
    add("EXEC", 1, CONTROL, NONE, Dispatcher::exec);
    add("DISCARD", 1, CONTROL, NONE, Dispatcher::discard);

    group("The connection", Probe.NOTHING);
    add("HELLO", -1, GREETING, NONE, Connections::hello);
    add("AUTH", -2, GREETING, NONE, Connections::auth);
    add("PING", -1, PLAIN, NONE, Connections::ping);
    add("ECHO", 2, PLAIN, NONE, Connections::echo);
    add("SELECT", 2, PLAIN, NONE, Connections::select);
    add("CLIENT", -2, PLAIN, NONE, Connections::client);
    add("RESET", 1, PARTING, NONE, Connections::reset);
    add("QUIT", -1, PARTING, NONE, Connections::quit);

    group("The server", Probe.NOTHING);
    add("INFO", -1, PLAIN, NONE, Introspection::info);
    add("COMMAND", -1, PLAIN, NONE, Introspection::command);
    add("CONFIG", -2, PLAIN, NONE, Introspection::config);
    add("TIME", 1, PLAIN, NONE, Introspection::time);
  }

  /** Any command that is not in the table is refused. These get a reason too. */
  private void declareUnsupported() {
    refuse("scripts", "EVAL EVALSHA EVAL_RO EVALSHA_RO SCRIPT FUNCTION FCALL FCALL_RO");
    refuse("lists", "LPUSH RPUSH LPUSHX RPUSHX LPOP RPOP BLPOP BRPOP LLEN LRANGE LINDEX LINSERT");
    refuse("lists", "LSET LREM LTRIM LPOS LMOVE BLMOVE LMPOP BLMPOP RPOPLPUSH BRPOPLPUSH");
    refuse("streams", "XADD XREAD XREADGROUP XRANGE XREVRANGE XLEN XDEL XTRIM XGROUP XACK XINFO");
    refuse("publishing", "PUBLISH SUBSCRIBE UNSUBSCRIBE PSUBSCRIBE PUNSUBSCRIBE PUBSUB");
    refuse("replication", "REPLICAOF SLAVEOF SYNC PSYNC REPLCONF WAIT FAILOVER SENTINEL");
    refuse("clusters", "CLUSTER READONLY READWRITE ASKING MIGRATE");
    refuse("watching keys, since JVMs change them unseen", "WATCH UNWATCH");
    refuse("blocking commands", "BZPOPMIN BZPOPMAX BZMPOP");
  }

  /** Sets two columns for the rows that follow. */
  private void group(String group, Probe probe) {
    this.group = group;
    this.probe = probe;
  }

  private void add(
      String name, int arity, Command.Kind kind, Command.Keys keys, Command.Handler handler) {
    add(name, arity, kind, keys, handler, null);
  }

  private void add(
      String name,
      int arity,
      Command.Kind kind,
      Command.Keys keys,
      Command.Handler handler,
      Series.@Nullable Handler seriesHandler) {
    rows.add(new Command(name, group, arity, kind, keys, probe, handler, seriesHandler));
  }

  private void refuse(String purpose, String names) {
    for (String name : names.split(" ", -1)) {
      unsupported.put(name, purpose);
    }
  }
}
