package io.shmsketch.server.internal.command.ordered;

import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.ordered.PutRule;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.dispatch.Series;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;

/** One run of {@code ZADD} or {@code ZINCRBY}. */
public final class SortedSetAdd {
  /** Copying a member into a larger set costs as much as reading this many times its bytes. */
  private static final int RESIZE_COST = 4;

  private static final PutRule RAISE = PutRule.IF_PRESENT.and(PutRule.IF_GREATER);
  private static final PutRule LOWER = PutRule.IF_PRESENT.and(PutRule.IF_LESS);

  private final Call call;
  private boolean ifAbsent;
  private boolean ifPresent;
  private boolean ifGreater;
  private boolean ifLess;
  private boolean countsChanges;
  private boolean increments;

  /** The word of the first score. Each score is followed by its member. */
  private int first = 2;

  private SortedSetAdd(Call call, boolean increments) {
    this.call = call;
    this.increments = increments;
  }

  public static void zadd(Call call) throws IOException {
    new SortedSetAdd(call, false).run();
  }

  /** A member that does not fit stops the series, and its own run then resizes the set. */
  public static void zaddEach(Series series, Reply reply) throws IOException {
    if (series.words() == 4 && series.sketchToAdd() instanceof SkipListSet set) {
      KeyBatch members = series.batchOf(3);
      set.prefetch(members);
      series.answerEach(
          i -> {
            double score = Numbers.real(series.word(i, 2), Numbers.NOT_A_FLOAT);
            reply.oneIf(set.put(members.array(), members.offset(i), members.length(i), score));
          });
    }
  }

  public static void zincrby(Call call) throws IOException {
    new SortedSetAdd(call, true).run();
  }

  private void run() throws IOException {
    while (first < call.size() && readFlag(call.word(first))) {
      first++;
    }
    double[] scores = readScores();
    SkipListSet found = call.find(SkipListSet.class);
    if (found == null && ifPresent) {
      answer(call.reply(), 0, Double.NaN);
      return;
    }
    SkipListSet set = found != null ? found : create(scores.length);
    int longest = Members.longest(set.spec(), call.request(), first + 1, 2);
    boolean roomy = ifPresent || SortedSetRoom.suffices(set, scores.length, longest);
    int newMembers = roomy ? 0 : countAbsent(set);
    boolean resizes = !roomy && !SortedSetRoom.suffices(set, newMembers, longest);
    SortedSetRoom room = new SortedSetRoom(set, call.keys().fileOf(call.key()));
    if (!ifPresent) {
      room.requireMayFit(longest);
      call.keys().beforeAdding(call.key(), set);
    }
    call.runCosting(
        (long) call.size() * Call.MEMBER_COST + (resizes ? RESIZE_COST * set.sizeInBytes() : 0),
        reply -> {
          if (resizes) {
            room.make(newMembers, longest);
          }
          putAll(room, scores, reply);
        });
  }

  private boolean readFlag(Bytes word) {
    if (word.length() == 0 || word.at(0) < 'A') { // It is most likely a score.
      return false;
    }
    switch (word.keyword()) {
      case "NX" -> ifAbsent = true;
      case "XX" -> ifPresent = true;
      case "GT" -> ifGreater = true;
      case "LT" -> ifLess = true;
      case "CH" -> countsChanges = true;
      case "INCR" -> increments = true;
      default -> {
        return false;
      }
    }
    return true;
  }

  private double[] readScores() {
    int words = call.size() - first;
    if (words == 0 || words % 2 != 0) {
      throw Refusal.syntax();
    }
    if (ifAbsent && ifPresent) {
      throw new Refusal("ERR XX and NX options at the same time are not compatible");
    }
    if (ifGreater ? ifAbsent || ifLess : ifAbsent && ifLess) {
      throw new Refusal("ERR GT, LT, and/or NX options at the same time are not compatible");
    }
    if (increments && words > 2) {
      throw new Refusal("ERR INCR option supports a single increment-element pair");
    }
    double[] scores = new double[words / 2];
    for (int i = 0; i < scores.length; i++) {
      scores[i] = Numbers.real(call.word(first + 2 * i), Numbers.NOT_A_FLOAT);
    }
    return scores;
  }

  private SkipListSet create(int members) throws IOException {
    int longest = 0;
    for (int i = first + 1; i < call.size(); i += 2) {
      longest = Math.max(longest, call.word(i).length());
    }
    return call.keys()
        .create(call.key(), SkipListSet.class, SortedSetRoom.firstSpec(members, longest));
  }

  private int countAbsent(SkipListSet set) {
    int absent = 0;
    for (int i = first + 1; i < call.size(); i += 2) {
      absent += Double.isNaN(SortedSets.score(set, call, i)) ? 1 : 0;
    }
    return absent;
  }

  private void putAll(SortedSetRoom room, double[] scores, Reply reply) throws IOException {
    SkipListSet set = room.set();
    int count = 0;
    double sum = Double.NaN;
    for (int i = 0; i < scores.length; ) {
      Bytes member = call.memberIfPossible(set, first + 2 * i + 1);
      try {
        if (member != null && increments) {
          sum = increment(set, member, scores[i]);
        } else if (member != null) {
          count += put(set, member, scores[i]) ? 1 : 0;
        }
        i++;
      } catch (SketchFullException filledByAnotherProcess) {
        room.make(scores.length - i, 0);
      }
    }
    answer(reply, count, sum);
  }

  /** Returns whether the member counts in the reply. */
  private boolean put(SkipListSet set, Bytes member, double score) {
    byte[] array = member.array();
    int offset = member.offset();
    int length = member.length();
    if (!(ifAbsent || ifPresent || ifGreater || ifLess || countsChanges)) {
      return set.put(array, offset, length, score);
    }
    while (ifPresent || !set.putIfAbsent(array, offset, length, score)) {
      // A rule's put is true only if the score changed. The loop goes on if a JVM removed the
      // member.
      boolean changed =
          !ifAbsent
              && ((!ifLess && set.put(array, offset, length, score, RAISE))
                  || (!ifGreater && set.put(array, offset, length, score, LOWER)));
      if (changed || ifPresent || ifAbsent || !Double.isNaN(set.score(array, offset, length))) {
        return changed && countsChanges;
      }
    }
    return true;
  }

  /** Returns the new score, or NaN if the flags forbid one. */
  private double increment(SkipListSet set, Bytes member, double amount) {
    double old = set.score(member.array(), member.offset(), member.length());
    if (ifAbsent) {
      return set.putIfAbsent(member.array(), member.offset(), member.length(), amount)
          ? amount
          : Double.NaN;
    }
    if (!Double.isNaN(old) && Double.isNaN(old + amount)) {
      throw new Refusal("ERR resulting score is not a number (NaN)");
    }
    boolean forbidden =
        Double.isNaN(old)
            ? ifPresent
            : (ifGreater && old + amount <= old) || (ifLess && old + amount >= old);
    return forbidden
        ? Double.NaN
        : set.increment(member.array(), member.offset(), member.length(), amount);
  }

  private void answer(Reply reply, int count, double sum) {
    if (increments) {
      SortedSets.scoreOrNil(reply, sum);
    } else {
      reply.integer(count);
    }
  }
}
