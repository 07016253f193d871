package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The {@code TOPK} commands. A client's sketch is a {@link StreamSummary} that holds many more keys
 * than the {@code k} that it lists, so that the counts of those are close.
 */
public record TopLists(TopKeysSketch sketch, int k) {
  private static final String ABSENT = "TopK: key does not exist";
  private static final String BAD_INCREMENT =
      "TopK: increment must be an integer greater or equal to 0 and smaller or equal to 100,000";

  private static final int MAX_K = 10_000;
  private static final int MAX_INCREMENT = 100_000;
  private static final int HELD_PER_LISTED = 8;
  private static final int MIN_HELD = 256;
  private static final int MAX_ITEM_BYTES = 256;

  /** Redis's width, depth and decay tune an algorithm that is not ours, and are only checked. */
  public static void reserve(Call call) throws IOException {
    if (call.size() != 3 && call.size() != 6) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    int k = (int) Numbers.integer(call.word(2), 1, MAX_K, "TopK: k must be from 1 to " + MAX_K);
    if (call.size() == 6) {
      Numbers.integer(call.word(3), 1, Long.MAX_VALUE, "TopK: invalid width");
      Numbers.integer(call.word(4), 1, Long.MAX_VALUE, "TopK: invalid depth");
      Numbers.real(call.word(5), "TopK: invalid decay value");
    }
    int held = Math.max(MIN_HELD, HELD_PER_LISTED * k);
    Reserving.reserve(
        call, StreamSummary.spec(held, MAX_ITEM_BYTES).textKeys(), k, "TopK: key already exists");
  }

  /** Adds items, each followed by its weight if {@code step} is 2. */
  public static void add(Call call, int step) throws IOException {
    if (call.size() % step != 0) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    TopLists top = of(call, Reserving.reservedToAdd(call, TopKeysSketch.class, ABSENT));
    Members.requireFit(top.sketch.spec(), call.request(), 2, step);
    for (int i = 3; step == 2 && i < call.size(); i += 2) {
      Numbers.integer(call.word(i), 0, MAX_INCREMENT, BAD_INCREMENT);
    }
    call.runCosting(
        (call.size() - 2) * top.sketch.sizeInBytes(), reply -> top.addAll(call, step, reply));
  }

  public static void query(Call call) throws IOException {
    TopLists top = find(call);
    call.runReading(
        top.sketch,
        reply -> {
          Set<Bytes> listed = keysOf(top.entries());
          reply.array(call.size() - 2);
          for (int i = 2; i < call.size(); i++) {
            reply.truth(listed.contains(call.member(top.sketch, i)));
          }
        });
  }

  public static void count(Call call) throws IOException {
    TopKeysSketch sketch = find(call).sketch;
    call.answerEach(2, (reply, i) -> reply.integer(Frequencies.estimate(sketch, call, i)));
  }

  public static void list(Call call) throws IOException {
    boolean withCount = call.size() == 3 && call.word(2).is("WITHCOUNT");
    if (call.size() > 2 && !withCount) {
      throw Refusal.syntax();
    }
    TopLists top = find(call);
    call.runReading(
        top.sketch,
        reply -> {
          List<KeyCount> entries = top.entries();
          reply.array(entries.size() * (withCount ? 2L : 1L));
          for (KeyCount entry : entries) {
            reply.bulk(Members.decode(top.sketch.spec(), entry.key()));
            if (withCount) {
              reply.integer(entry.count());
            }
          }
        });
  }

  public static void info(Call call) throws IOException {
    TopLists top = find(call);
    boolean summary = top.sketch instanceof StreamSummary;
    Reply reply = call.reply();
    reply.map(4);
    reply.status("k").integer(top.k);
    reply.status("width").integer(Reserving.parameter(top.sketch, summary ? "capacity" : "width"));
    reply.status("depth").integer(summary ? 1 : Reserving.parameter(top.sketch, "depth"));
    reply.status("decay").real(1);
  }

  private static TopLists find(Call call) throws IOException {
    return of(call, Reserving.reserved(call, call.key(), TopKeysSketch.class, ABSENT));
  }

  /** A sketch that no client has reserved lists as many keys as it promises to track. */
  private static TopLists of(Call call, TopKeysSketch sketch) throws IOException {
    long k = call.keys().listed(call.key());
    if (k == 0) {
      Number threshold = sketch.spec().parameters().get("threshold");
      k =
          threshold == null
              ? Reserving.parameter(sketch, "capacity")
              : Math.round(1 / threshold.doubleValue());
    }
    return new TopLists(sketch, (int) Math.min(k, MAX_K));
  }

  /** Answers for each item with the one that it pushed off the list, if any. */
  private void addAll(Call call, int step, Reply reply) {
    reply.array((call.size() - 2) / step);
    List<KeyCount> entries = entries();
    Set<Bytes> listed = keysOf(entries);
    for (int i = 2; i < call.size(); i += step) {
      Bytes item = call.member(sketch, i);
      long weight = step == 1 ? 1 : Numbers.integer(call.word(i + 1));
      sketch.add(item.array(), item.offset(), item.length(), weight);
      long least = entries.size() < k ? 0 : entries.get(k - 1).count();
      Bytes dropped = null;
      if (!listed.contains(item) && Frequencies.estimate(sketch, call, i) >= least) {
        Set<Bytes> before = listed;
        entries = entries();
        listed = keysOf(entries);
        before.removeAll(listed);
        dropped = before.stream().findAny().orElse(null);
      }
      if (dropped == null) {
        reply.nil();
      } else {
        reply.bulk(Members.decode(sketch.spec(), dropped.array()));
      }
    }
  }

  private List<KeyCount> entries() {
    return sketch.top(k).entries();
  }

  private static Set<Bytes> keysOf(List<KeyCount> entries) {
    return entries.stream()
        .map(entry -> Bytes.of(entry.key()))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
