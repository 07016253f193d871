package io.shmsketch.server.internal.command.ordered;

import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.command.exact.ScanOptions;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Sorted sets, each of which is a {@link SkipListSet}: the commands on single members. */
public final class SortedSets {
  private SortedSets() {}

  public static void zcard(Call call) throws IOException {
    SkipListSet set = call.find(SkipListSet.class);
    call.reply().integer(set == null ? 0 : set.size());
  }

  public static void zscore(Call call) throws IOException {
    scoreOrNil(call.reply(), score(call.find(SkipListSet.class), call, 2));
  }

  public static void zmscore(Call call) throws IOException {
    SkipListSet set = call.find(SkipListSet.class);
    call.answerEach(2, (reply, i) -> scoreOrNil(reply, score(set, call, i)));
  }

  public static void zrank(Call call, boolean reverse) throws IOException {
    boolean withScore = call.size() == 4;
    if (call.size() > 4) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    if (withScore && !call.word(3).is("WITHSCORE")) {
      throw Refusal.syntax();
    }
    SkipListSet set = call.find(SkipListSet.class);
    Bytes member = call.memberIfPossible(set, 2);
    long rank = -1;
    if (set != null && member != null) {
      rank =
          reverse
              ? set.reverseRank(member.array(), member.offset(), member.length())
              : set.rank(member.array(), member.offset(), member.length());
    }
    Reply reply = call.reply();
    double score = withScore && rank >= 0 ? score(set, call, 2) : Double.NaN;
    if (!Double.isNaN(score)) {
      reply.array(2);
      reply.integer(rank);
      reply.real(score);
    } else if (withScore) {
      reply.nilArray();
    } else if (rank < 0) {
      reply.nil();
    } else {
      reply.integer(rank);
    }
  }

  public static void zrem(Call call) throws IOException {
    call.removeEach(
        call.find(SkipListSet.class),
        (set, member) -> set.remove(member.array(), member.offset(), member.length()));
  }

  /** A member that is taken must be delivered, so this stops early when the reply is full. */
  public static void zpop(Call call, boolean highest) throws IOException {
    if (call.size() > 3) {
      throw Refusal.syntax();
    }
    String negative = "ERR value is out of range, must be positive";
    long wanted = call.size() == 2 ? 1 : Numbers.integer(call.word(2), 0, Long.MAX_VALUE, negative);
    SkipListSet set = call.find(SkipListSet.class);
    if (set == null) {
      call.reply().array(0);
      return;
    }
    call.keys().beforeRemoving(call.key());
    call.runCosting(
        Math.min(wanted, set.size()) * Call.MEMBER_COST,
        reply -> {
          boolean pairs = call.size() == 3 && reply.isResp3();
          ScoredMember member = new ScoredMember();
          int start = reply.length();
          int count = 0;
          while (count < wanted
              && !reply.isFull()
              && (highest ? set.pollLast(member) : set.pollFirst(member))) {
            writeScored(reply, set, member, pairs);
            count++;
          }
          int length = pairs ? count : 2 * count;
          reply.insertAt(start, () -> reply.array(length));
        });
  }

  /**
   * Gives all members at once, as Redis does for a small set. No cursor of 64 bits could hold a
   * place in the order while scores change.
   */
  public static void zscan(Call call) throws IOException {
    ScanOptions.cursor(call.word(2));
    SkipListSet set = call.find(SkipListSet.class);
    ScanOptions options = ScanOptions.read(call, 3);
    call.runReading(
        set,
        reply -> {
          reply.array(2);
          reply.bulk("0");
          int start = reply.length();
          long count = set == null ? 0 : writeMatching(reply, set, options);
          reply.insertAt(start, () -> reply.array(2 * count));
        });
  }

  /** Returns the score of a word, or NaN if it is not a member. */
  static double score(@Nullable SkipListSet set, Call call, int index) {
    Bytes member = call.memberIfPossible(set, index);
    return set == null || member == null
        ? Double.NaN
        : set.score(member.array(), member.offset(), member.length());
  }

  static void scoreOrNil(Reply reply, double score) {
    if (Double.isNaN(score)) {
      reply.nil();
    } else {
      reply.real(score);
    }
  }

  static Bytes spell(SkipListSet set, ScoredMember member) {
    return Members.decode(set.spec(), member.array(), member.length());
  }

  static void writeScored(Reply reply, SkipListSet set, ScoredMember member, boolean asPair) {
    if (asPair) {
      reply.array(2);
    }
    reply.bulk(spell(set, member));
    reply.real(member.score());
  }

  private static long writeMatching(Reply reply, SkipListSet set, ScanOptions options) {
    long count = 0;
    for (Cursor cursor = set.cursor().byRank(0, Long.MAX_VALUE); cursor.next(); ) {
      Bytes member = spell(set, cursor.current());
      if (options.pattern().matches(member)) {
        reply.bulk(member);
        reply.bulk(Numbers.spell(cursor.current().score())).requireRoom();
        count++;
      }
    }
    return count;
  }
}
