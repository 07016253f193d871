package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.command.exact.Strings;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Deadlines;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code PF} commands. A client's sketch hashes and counts exactly as Redis's does. */
public final class DistinctCounts {
  private static final SketchSpec<HyperLogLog> SPEC = HyperLogLog.redisSpec().textKeys();

  private DistinctCounts() {}

  public static void pfadd(Call call) throws IOException {
    DistinctCounter found = find(call, 1);
    DistinctCounter counter =
        found != null ? found : call.keys().create(call.key(), DistinctCounter.class, SPEC);
    Members.requireFit(counter.spec(), call.request(), 2, 1);
    boolean changed = found == null;
    for (int i = 2; i < call.size(); i++) {
      Bytes item = call.member(counter, i);
      changed |= counter.add(item.array(), item.offset(), item.length());
    }
    call.reply().oneIf(changed);
  }

  public static void pfcount(Call call) throws IOException {
    List<DistinctCounter> counters = findAll(call, 1);
    if (counters.size() > 1) {
      call.reply().integer(DistinctCounter.estimateUnion(counters));
    } else {
      call.reply().integer(counters.isEmpty() ? 0 : counters.get(0).estimate());
    }
  }

  public static void pfmerge(Call call) throws IOException {
    DistinctCounter target = find(call, 1);
    List<DistinctCounter> sources = findAll(call, 2);
    if (target == null && !sources.isEmpty() && !call.keys().isInMap(call.key())) {
      try (HyperLogLog union = HyperLogLog.unionOf(sources)) {
        call.keys().prepare(call.key(), 0).replace(union);
      }
    } else {
      if (target == null) {
        target = call.keys().create(call.key(), DistinctCounter.class, SPEC);
      }
      if (!(target instanceof HyperLogLog plain)) {
        throw Refusal.unsupported("merging into a " + target.spec().typeName());
      }
      sources.forEach(source -> plain.spec().requireMerges(source.spec()));
      sources.forEach(plain::merge);
    }
    call.reply().ok();
  }

  private static List<DistinctCounter> findAll(Call call, int first) throws IOException {
    Reserving.requireFewSources(call.size() - first);
    List<DistinctCounter> counters = new ArrayList<>();
    for (int i = first; i < call.size(); i++) {
      DistinctCounter counter = find(call, i);
      if (counter != null) {
        counters.add(counter);
      }
    }
    return counters;
  }

  private static @Nullable DistinctCounter find(Call call, int index) throws IOException {
    Keyspace keys = call.keys();
    Bytes key = call.word(index);
    if (keys.sketch(key) instanceof DistinctCounter counter) {
      return counter;
    }
    if (Strings.read(keys, key, call.scratch())) {
      convert(keys, key, call.scratch());
    }
    return keys.find(key, DistinctCounter.class);
  }

  /**
   * In Redis a HyperLogLog is a string, and clients copy one with {@code GET} and {@code SET}. Such
   * a string becomes a sketch at its first use.
   */
  private static void convert(Keyspace keys, Bytes key, Value string) throws IOException {
    try (HyperLogLog trial = SPEC.allocateDirect()) {
      trial.mergeRedisValue(string.toByteArray());
    } catch (SketchFormatException otherText) {
      throw new Refusal("WRONGTYPE Key is not a valid HyperLogLog string value.");
    }
    keys.handovers().convertToHyperLogLog(key, SPEC, Deadlines.of(string));
  }
}
