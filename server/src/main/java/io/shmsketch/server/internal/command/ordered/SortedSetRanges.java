package io.shmsketch.server.internal.command.ordered;

import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.function.DoublePredicate;

/** The commands on a range of a sorted set. An instance is one run of a command that lists one. */
public final class SortedSetRanges {
  private static final long ALL = -1;

  private final Call call;
  private boolean byScore;
  private boolean reverse;
  private boolean withScores;
  private long skipped;
  private long limit = ALL;

  /** The ranks from {@code from} up to {@code to}. */
  private record Ranks(long from, long to) {
    /** Redis includes both ends, and counts a negative one from the last member. */
    static Ranks of(long start, long stop, long size) {
      long from = Math.min(size, start < 0 ? Math.max(0, start + size) : start);
      long last = stop < 0 ? stop + size : Math.min(stop, size - 1);
      return new Ranks(from, Math.max(from, last + 1));
    }
  }

  private SortedSetRanges(Call call, boolean byScore, boolean reverse) {
    this.call = call;
    this.byScore = byScore;
    this.reverse = reverse;
  }

  public static void zrange(Call call, boolean byScore, boolean reverse) throws IOException {
    SortedSetRanges range = new SortedSetRanges(call, byScore, reverse);
    range.readOptions();
    if (range.byScore) {
      range.listByScore();
    } else {
      range.listByRank();
    }
  }

  public static void zcount(Call call) throws IOException {
    ScoreRange range = ScoreRange.read(call.word(2), call.word(3));
    SkipListSet set = call.find(SkipListSet.class);
    call.reply().integer(set == null ? 0 : range.count(set));
  }

  public static void zremrangebyscore(Call call) throws IOException {
    ScoreRange range = ScoreRange.read(call.word(2), call.word(3));
    SkipListSet set = call.find(SkipListSet.class);
    if (set == null) {
      call.reply().integer(0);
    } else {
      remove(call, range.count(set), reply -> reply.integer(range.remove(set)));
    }
  }

  public static void zremrangebyrank(Call call) throws IOException {
    long start = Numbers.integer(call.word(2));
    long stop = Numbers.integer(call.word(3));
    SkipListSet set = call.find(SkipListSet.class);
    if (set == null) {
      call.reply().integer(0);
    } else {
      Ranks ranks = Ranks.of(start, stop, set.size());
      remove(
          call,
          ranks.to - ranks.from,
          reply -> reply.integer(set.removeByRank(ranks.from, ranks.to)));
    }
  }

  private static void remove(Call call, long members, Call.Work work) throws IOException {
    call.keys().beforeRemoving(call.key());
    call.runCosting(members * Call.MEMBER_COST, work);
  }

  private void readOptions() {
    boolean general = call.word(0).is("ZRANGE");
    for (int i = 4; i < call.size(); i++) {
      Bytes word = call.word(i);
      if (word.is("WITHSCORES")) {
        withScores = true;
      } else if (word.is("LIMIT") && i + 2 < call.size()) {
        skipped = Numbers.integer(call.word(++i));
        limit = Numbers.integer(call.word(++i));
      } else if (general && !reverse && word.is("REV")) {
        reverse = true;
      } else if (general && !byScore && word.is("BYSCORE")) {
        byScore = true;
      } else if (general && !byScore && word.is("BYLEX")) {
        throw Refusal.unsupported("ranges by member");
      } else {
        throw Refusal.syntax();
      }
    }
    if (limit != ALL && !byScore) {
      throw new Refusal(
          "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
  }

  private void listByRank() throws IOException {
    long start = Numbers.integer(call.word(2));
    long stop = Numbers.integer(call.word(3));
    SkipListSet set = call.find(SkipListSet.class);
    if (set == null) {
      call.reply().array(0);
      return;
    }
    Ranks ranks = Ranks.of(start, stop, set.size());
    Cursor cursor =
        reverse
            ? set.cursor().byRankDescending(ranks.from, ranks.to)
            : set.cursor().byRank(ranks.from, ranks.to);
    skipped = 0;
    call.runCosting(
        (ranks.to - ranks.from) * Call.MEMBER_COST, reply -> list(set, cursor, any -> true, reply));
  }

  private void listByScore() throws IOException {
    ScoreRange range = ScoreRange.read(call.word(reverse ? 3 : 2), call.word(reverse ? 2 : 3));
    SkipListSet set = call.find(SkipListSet.class);
    long count = set == null ? 0 : range.count(set);
    if (set == null || skipped < 0 || skipped >= count) {
      call.reply().array(0);
      return;
    }
    long visited = limit < 0 || limit > count - skipped ? count : skipped + limit;
    Cursor cursor = range.select(set, reverse);
    call.runCosting(visited * Call.MEMBER_COST, reply -> list(set, cursor, range::contains, reply));
  }

  private void list(SkipListSet set, Cursor cursor, DoublePredicate wanted, Reply reply) {
    int start = reply.length();
    long count = 0;
    for (long passed = 0; count != limit && cursor.next(); ) {
      if (wanted.test(cursor.current().score()) && passed++ >= skipped) {
        if (withScores) {
          SortedSets.writeScored(reply, set, cursor.current(), reply.isResp3());
        } else {
          reply.bulk(SortedSets.spell(set, cursor.current()));
        }
        reply.requireRoom();
        count++;
      }
    }
    long length = withScores && !reply.isResp3() ? 2 * count : count;
    reply.insertAt(start, () -> reply.array(length));
  }
}
