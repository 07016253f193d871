package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code BF} commands. A client's filter is a {@link GrowingBloomFilter} unless it says not.
 */
public final class BloomFilters {
  static final String TAKEN = "ERR item exists";

  private static final long DEFAULT_CAPACITY = 1000;
  private static final double DEFAULT_RATE = 0.01;
  private static final int GROWTH_FACTOR = 4;
  private static final SketchSpec<? extends DedupFilter> DEFAULT =
      spec(DEFAULT_CAPACITY, DEFAULT_RATE, true);

  /** What {@code BF.INFO} can be asked for, and what it calls the answer. */
  private static final List<String> FACTS =
      List.of("CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION");

  private static final List<String> LABELS =
      List.of(
          "Capacity", "Size", "Number of filters", "Number of items inserted", "Expansion rate");

  private BloomFilters() {}

  public static void reserve(Call call) throws IOException {
    double rate = rate(call.word(2));
    long capacity = capacity(call.word(3));
    boolean grows = true;
    for (int i = 4; i < call.size(); i++) {
      if (call.word(i).is("NONSCALING")) {
        grows = false;
      } else if (call.word(i).is("EXPANSION") && i + 1 < call.size()) {
        grows &= expands(call.word(++i));
      } else {
        throw Refusal.syntax();
      }
    }
    Reserving.reserve(call, spec(capacity, rate, grows), 0, TAKEN);
  }

  public static void add(Call call) throws IOException {
    DedupFilter filter = call.findToAdd(DedupFilter.class, DEFAULT, 2, 1);
    addOne(filter, call.member(filter, 2), call.reply());
  }

  public static void madd(Call call) throws IOException {
    DedupFilter filter = call.findToAdd(DedupFilter.class, DEFAULT, 2, 1);
    call.runForEachWord(reply -> addAll(filter, call, 2, reply));
  }

  public static void insert(Call call) throws IOException {
    long capacity = DEFAULT_CAPACITY;
    double rate = DEFAULT_RATE;
    boolean grows = true;
    boolean creates = true;
    int i = 2;
    for (; i + 1 < call.size() && !call.word(i).is("ITEMS"); i++) {
      switch (call.word(i).keyword()) {
        case "CAPACITY" -> capacity = capacity(call.word(++i));
        case "ERROR" -> rate = rate(call.word(++i));
        case "EXPANSION" -> grows &= expands(call.word(++i));
        case "NONSCALING" -> grows = false;
        case "NOCREATE" -> creates = false;
        default -> throw Refusal.syntax();
      }
    }
    int first = i + 1;
    if (first >= call.size()) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    if (Reserving.needsFile(call, DedupFilter.class, creates)) {
      Reserving.create(
          call, spec(capacity, rate, grows), 0, (made, reply) -> addAll(made, call, first, reply));
    } else {
      DedupFilter filter = call.findToAdd(DedupFilter.class, DEFAULT, first, 1);
      call.runForEachWord(reply -> addAll(filter, call, first, reply));
    }
  }

  /** This serves {@code CF.EXISTS} too. A key of another type holds no item, and is no error. */
  public static void exists(Call call) throws IOException {
    call.reply().truth(mightContain(filterIfAny(call), call, 2));
  }

  public static void mexists(Call call) throws IOException {
    MembershipFilter filter = filterIfAny(call);
    call.answerEach(2, (reply, i) -> reply.truth(mightContain(filter, call, i)));
  }

  public static void card(Call call) throws IOException {
    MembershipFilter filter = call.find(MembershipFilter.class);
    call.runReading(
        filter, reply -> reply.integer(filter == null ? 0 : filter.statistics().count()));
  }

  public static void info(Call call) throws IOException {
    if (call.size() > 3) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    MembershipFilter filter =
        Reserving.reserved(call, call.key(), MembershipFilter.class, Reserving.NOT_FOUND);
    int asked = call.size() == 2 ? -1 : FACTS.indexOf(call.word(2).keyword());
    if (call.size() == 3 && asked < 0) {
      throw new Refusal("Invalid information value");
    }
    call.runReading(
        filter,
        reply -> {
          if (asked < 0) {
            reply.map(FACTS.size());
            for (int fact = 0; fact < FACTS.size(); fact++) {
              writeFact(filter, fact, reply.status(LABELS.get(fact)));
            }
          } else if (reply.isResp3()) {
            reply.map(1);
            writeFact(filter, asked, reply.status(LABELS.get(asked)));
          } else {
            reply.array(1);
            writeFact(filter, asked, reply);
          }
        });
  }

  static long capacity(Bytes word) {
    return Numbers.integer(word, 1, Long.MAX_VALUE, "ERR bad capacity");
  }

  private static double rate(Bytes word) {
    return Reserving.share(word, "ERR bad error rate");
  }

  private static boolean expands(Bytes word) {
    return Numbers.integer(word, 0, Long.MAX_VALUE, "ERR bad expansion") > 0;
  }

  private static SketchSpec<? extends DedupFilter> spec(long capacity, double rate, boolean grows) {
    return grows
        ? GrowingBloomFilter.spec(capacity, rate, Limits.SKETCH_BYTES).textKeys()
        : BloomFilter.spec(capacity, rate).textKeys();
  }

  private static @Nullable MembershipFilter filterIfAny(Call call) throws IOException {
    return call.keys().sketch(call.key()) instanceof MembershipFilter filter ? filter : null;
  }

  private static boolean mightContain(@Nullable MembershipFilter filter, Call call, int index) {
    Bytes item = call.memberIfPossible(filter, index);
    return filter != null
        && item != null
        && filter.mightContain(item.array(), item.offset(), item.length());
  }

  /** The array ends with the first item that is refused. */
  private static void addAll(DedupFilter filter, Call call, int first, Reply reply) {
    int start = reply.length();
    int next = first;
    for (boolean room = true; room && next < call.size(); next++) {
      room = addOne(filter, call.member(filter, next), reply);
    }
    int count = next - first;
    reply.insertAt(start, () -> reply.array(count));
  }

  /** Returns false if the filter is full. */
  private static boolean addOne(DedupFilter filter, Bytes item, Reply reply) {
    try {
      reply.truth(filter.add(item.array(), item.offset(), item.length()));
      return true;
    } catch (SketchFullException full) {
      boolean grows = filter instanceof GrowingBloomFilter;
      reply.error("ERR " + (grows ? full.getMessage() : "non scaling filter is full"));
      return false;
    }
  }

  private static void writeFact(MembershipFilter filter, int fact, Reply reply) {
    GrowingBloomFilter growing = filter instanceof GrowingBloomFilter it ? it : null;
    switch (FACTS.get(fact)) {
      case "CAPACITY" -> reply.integer(Reserving.parameter(filter, "capacity"));
      case "SIZE" -> reply.integer(filter.sizeInBytes());
      case "FILTERS" -> reply.integer(growing == null ? 1 : growing.layerCount());
      case "ITEMS" -> reply.integer(filter.statistics().count());
      default -> {
        if (growing == null) {
          reply.nil();
        } else {
          reply.integer(GROWTH_FACTOR);
        }
      }
    }
  }
}
