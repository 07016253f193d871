package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.SketchSpec;
import io.shmsketch.UpdateRefusedException;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.RemovableFilter;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;

/**
 * The {@code CF} commands, over any filter that can remove. A client's is a {@link CuckooFilter}.
 */
public final class CuckooFilters {
  /** The filter cannot grow, so one that nobody has sized is generous. It takes 2 MB. */
  private static final long DEFAULT_CAPACITY = 1_000_000;

  private static final SketchSpec<CuckooFilter> DEFAULT = spec(DEFAULT_CAPACITY);
  private static final int BUCKET_SIZE = 4;

  private static final int FULL = -1;
  private static final int PRESENT = 0;
  private static final int ADDED = 1;

  private CuckooFilters() {}

  public static void reserve(Call call) throws IOException {
    long capacity = BloomFilters.capacity(call.word(2));
    if (call.size() % 2 == 0) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    for (int i = 3; i < call.size(); i += 2) {
      long value = Numbers.integer(call.word(i + 1));
      if (call.word(i).is("EXPANSION")) {
        if (value != 0) {
          throw Refusal.unsupported("a cuckoo filter that grows; reserve all of its capacity");
        }
      } else if (!call.word(i).is("BUCKETSIZE") && !call.word(i).is("MAXITERATIONS")) {
        throw Refusal.syntax();
      }
    }
    Reserving.reserve(call, spec(capacity), 0, BloomFilters.TAKEN);
  }

  public static void add(Call call, boolean ifAbsent) throws IOException {
    RemovableFilter filter = call.findToAdd(RemovableFilter.class, DEFAULT, 2, 1);
    int outcome = addOne(filter, call.member(filter, 2), ifAbsent);
    if (outcome == FULL) {
      throw new Refusal("Filter is full");
    }
    call.reply().truth(outcome == ADDED);
  }

  public static void insert(Call call, boolean ifAbsent) throws IOException {
    long capacity = DEFAULT_CAPACITY;
    boolean creates = true;
    int i = 2;
    for (; i + 1 < call.size() && !call.word(i).is("ITEMS"); i++) {
      switch (call.word(i).keyword()) {
        case "CAPACITY" -> capacity = BloomFilters.capacity(call.word(++i));
        case "NOCREATE" -> creates = false;
        default -> throw Refusal.syntax();
      }
    }
    int first = i + 1;
    if (first >= call.size()) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    if (Reserving.needsFile(call, RemovableFilter.class, creates)) {
      Reserving.create(
          call, spec(capacity), 0, (made, reply) -> addAll(made, call, first, ifAbsent, reply));
    } else {
      RemovableFilter filter = call.findToAdd(RemovableFilter.class, DEFAULT, first, 1);
      call.runForEachWord(reply -> addAll(filter, call, first, ifAbsent, reply));
    }
  }

  public static void count(Call call) throws IOException {
    int count = 0;
    if (call.keys().sketch(call.key()) instanceof RemovableFilter filter) {
      Bytes item = call.member(filter, 2);
      count = filter.approximateCount(item.array(), item.offset(), item.length());
    }
    call.reply().integer(count);
  }

  public static void del(Call call) throws IOException {
    RemovableFilter filter =
        Reserving.reserved(call, call.key(), RemovableFilter.class, "Not found");
    Bytes item = call.member(filter, 2);
    call.reply().truth(filter.remove(item.array(), item.offset(), item.length()));
  }

  public static void info(Call call) throws IOException {
    RemovableFilter filter =
        Reserving.reserved(call, call.key(), RemovableFilter.class, Reserving.NOT_FOUND);
    long buckets =
        Reserving.parameter(filter, "segments")
            * Reserving.parameter(filter, "buckets-per-segment");
    call.runReading(
        filter,
        reply -> {
          reply.map(8);
          reply.status("Size").integer(filter.sizeInBytes());
          reply.status("Number of buckets").integer(buckets);
          reply.status("Number of filters").integer(1);
          reply.status("Number of items inserted").integer(filter.statistics().count());
          reply.status("Number of items deleted").integer(0);
          reply.status("Bucket size").integer(buckets == 0 ? 0 : BUCKET_SIZE);
          reply.status("Expansion rate").integer(0);
          reply.status("Max iterations").integer(0);
        });
  }

  private static SketchSpec<CuckooFilter> spec(long capacity) {
    return CuckooFilter.spec(capacity).textKeys();
  }

  private static void addAll(
      RemovableFilter filter, Call call, int first, boolean ifAbsent, Reply reply) {
    reply.array(call.size() - first);
    for (int i = first; i < call.size(); i++) {
      int outcome = addOne(filter, call.member(filter, i), ifAbsent);
      if (reply.isResp3() && !ifAbsent) {
        reply.truth(outcome == ADDED);
      } else {
        reply.integer(outcome);
      }
    }
  }

  private static int addOne(RemovableFilter filter, Bytes item, boolean ifAbsent) {
    if (ifAbsent && filter.mightContain(item.array(), item.offset(), item.length())) {
      return PRESENT;
    }
    try {
      filter.add(item.array(), item.offset(), item.length());
      return ADDED;
    } catch (UpdateRefusedException noRoom) {
      return FULL;
    }
  }
}
