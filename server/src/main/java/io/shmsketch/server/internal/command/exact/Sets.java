package io.shmsketch.server.internal.command.exact;

import io.shmsketch.SketchSpec;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.dispatch.Series;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sets, each of which is an {@link ExactSet}. */
public final class Sets {
  private static final SketchSpec<ExactSet> SPEC =
      ExactSet.spec(16, Limits.KEY_BYTES).textKeys().withSizeLimit(Limits.SKETCH_BYTES);

  private Sets() {}

  public static void sadd(Call call) throws IOException {
    ExactSet set = call.findToAdd(ExactSet.class, SPEC, 2, 1);
    call.runForEachWord(
        reply -> {
          int added = 0;
          for (int i = 2; i < call.size(); i++) {
            added += set.add(call.member(set, i).key()) ? 1 : 0;
          }
          reply.integer(added);
        });
  }

  public static void saddEach(Series series, Reply reply) throws IOException {
    if (series.words() == 3 && series.sketchToAdd() instanceof ExactSet set) {
      series.apply(
          () -> set.addEach(series.batchOf(2), series.truths), i -> reply.oneIf(series.truths[i]));
    }
  }

  public static void srem(Call call) throws IOException {
    ExactSet set = call.find(ExactSet.class);
    call.removeEach(set, (from, member) -> from.remove(member.key()));
  }

  public static void sismember(Call call) throws IOException {
    call.reply().oneIf(contains(call.find(ExactSet.class), call, 2));
  }

  public static void smismember(Call call) throws IOException {
    ExactSet set = call.find(ExactSet.class);
    call.answerEach(2, (reply, i) -> reply.oneIf(contains(set, call, i)));
  }

  public static void scard(Call call) throws IOException {
    ExactSet set = call.find(ExactSet.class);
    call.runReading(set, reply -> reply.integer(set == null ? 0 : set.size()));
  }

  public static void smembers(Call call) throws IOException {
    ExactSet set = call.find(ExactSet.class);
    call.runReading(set, reply -> list(set, reply));
  }

  public static void sscan(Call call) throws IOException {
    long cursor = ScanOptions.cursor(call.word(2));
    ExactSet set = call.find(ExactSet.class);
    ScanOptions options = ScanOptions.read(call, 3);
    List<Bytes> found = new ArrayList<>();
    long next =
        set == null
            ? 0
            : set.scan(
                cursor, options.count(), key -> found.add(Members.decode(set.spec(), key.bytes())));
    found.removeIf(member -> !options.pattern().matches(member));
    ScanOptions.reply(call.reply(), next, found);
  }

  private static boolean contains(@Nullable ExactSet set, Call call, int index) {
    Bytes member = call.memberIfPossible(set, index);
    return set != null && member != null && set.contains(member.key());
  }

  private static void list(@Nullable ExactSet set, Reply reply) {
    int start = reply.length();
    long[] count = new long[1];
    if (set != null) {
      set.forEach(
          key -> {
            reply.bulk(Members.decode(set.spec(), key.bytes()));
            reply.requireRoom();
            count[0]++;
          });
    }
    reply.insertAt(start, () -> reply.set(count[0]));
  }
}
