package io.shmsketch.server.internal.command.exact;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Hashes, each of which is an {@link ExactMap} or a {@link CounterMap}. */
public final class Hashes {
  private static final SketchSpec<ExactMap> SPEC = ExactMap.spec(16, Limits.KEY_BYTES).textKeys();
  private static final int FIELDS_PER_SCAN = 256;

  private Hashes() {}

  public static void hset(Call call) throws IOException {
    put(call, true, Reply::integer);
  }

  public static void hmset(Call call) throws IOException {
    put(call, true, (reply, added) -> reply.ok());
  }

  public static void hsetnx(Call call) throws IOException {
    put(call, false, Reply::integer);
  }

  public static void hget(Call call) throws IOException {
    call.reply().bulk(get(find(call), call, 2));
  }

  public static void hmget(Call call) throws IOException {
    Fields hash = find(call);
    call.answerEach(2, (reply, i) -> reply.bulk(get(hash, call, i)));
  }

  public static void hexists(Call call) throws IOException {
    call.reply().oneIf(get(find(call), call, 2) != null);
  }

  public static void hstrlen(Call call) throws IOException {
    byte[] value = get(find(call), call, 2);
    call.reply().integer(value == null ? 0 : value.length);
  }

  public static void hdel(Call call) throws IOException {
    call.removeEach(tableOf(find(call)), (table, field) -> Fields.of(table).remove(field));
  }

  public static void hincrby(Call call) throws IOException {
    long amount = Numbers.integer(call.word(3));
    Fields hash = findToAddIfAbsent(call);
    call.reply().integer(hash.add(call.member(hash.table(), 2), amount));
  }

  public static void hincrbyfloat(Call call) throws IOException {
    if (Double.isInfinite(Numbers.real(call.word(3), Numbers.NOT_A_FLOAT))) {
      throw new Refusal("ERR value is NaN or Infinity");
    }
    ExactMap table = findToAddIfAbsent(call).values("HINCRBYFLOAT");
    Bytes field = call.member(table, 2);
    call.reply()
        .bulk(Increments.addReal(table, field, call.word(3), "ERR hash value is not a float"));
  }

  public static void hlen(Call call) throws IOException {
    Fields hash = find(call);
    call.runReading(tableOf(hash), reply -> reply.integer(hash == null ? 0 : hash.size()));
  }

  /** Lists the fields, the values or both. */
  public static void list(Call call, boolean fields, boolean values) throws IOException {
    Fields hash = find(call);
    call.runReading(
        tableOf(hash),
        reply -> {
          int start = reply.length();
          long count = hash == null ? 0 : write(hash, fields, values, reply);
          reply.insertAt(
              start, fields && values ? () -> reply.map(count) : () -> reply.array(count));
        });
  }

  public static void hscan(Call call) throws IOException {
    long cursor = ScanOptions.cursor(call.word(2));
    Fields hash = find(call);
    ScanOptions options = ScanOptions.read(call, 3);
    List<Bytes> found = new ArrayList<>();
    long next = 0;
    if (hash != null) {
      next =
          hash.scan(
              cursor,
              options.count(),
              (key, value) -> {
                Bytes field = Members.decode(hash.table().spec(), key.bytes());
                if (options.pattern().matches(field)) {
                  found.addAll(
                      options.withValues() ? List.of(field, Bytes.of(value)) : List.of(field));
                }
              });
    }
    ScanOptions.reply(call.reply(), next, found);
  }

  static @Nullable Fields find(Call call) throws IOException {
    Sketch table = call.find(typeOf(call));
    return table == null ? null : Fields.of(table);
  }

  private static Fields findToAdd(Call call) throws IOException {
    return Fields.of(call.findToAdd(typeOf(call), SPEC, 2, 2));
  }

  /**
   * As {@link #findToAdd}, for a command that leaves a present field its deadline. That is no
   * addition, since the hash must still count as emptied when the field expires.
   */
  private static Fields findToAddIfAbsent(Call call) throws IOException {
    Fields hash = call.keys().hasShrunk(call.key()) ? find(call) : null;
    return hash != null && get(hash, call, 2) != null ? hash : findToAdd(call);
  }

  private static Class<? extends Sketch> typeOf(Call call) throws IOException {
    return call.keys().holds(call.key(), CounterMap.class) ? CounterMap.class : ExactMap.class;
  }

  private static @Nullable Sketch tableOf(@Nullable Fields hash) {
    return hash == null ? null : hash.table();
  }

  private static byte @Nullable [] get(@Nullable Fields hash, Call call, int index) {
    Bytes field = call.memberIfPossible(tableOf(hash), index);
    return hash == null || field == null ? null : hash.get(field);
  }

  private static void put(Call call, boolean overwrite, ObjIntConsumer<Reply> answer)
      throws IOException {
    if (call.size() % 2 != 0) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    boolean counts = typeOf(call) == CounterMap.class;
    for (int i = 3; i < call.size(); i += 2) {
      if (counts) {
        Fields.OfCounts.parse(call.word(i));
      } else {
        Strings.requireFits(call.word(i).length());
      }
    }
    Fields hash = overwrite ? findToAdd(call) : findToAddIfAbsent(call);
    call.runForEachWord(
        reply -> {
          int added = 0;
          for (int i = 2; i < call.size(); i += 2) {
            added += hash.put(call.member(hash.table(), i), call.word(i + 1), overwrite) ? 1 : 0;
          }
          answer.accept(reply, added);
        });
  }

  private static long write(Fields hash, boolean fields, boolean values, Reply reply) {
    long[] count = new long[1];
    long cursor = 0;
    do {
      cursor =
          hash.scan(
              cursor,
              FIELDS_PER_SCAN,
              (field, value) -> {
                if (fields) {
                  reply.bulk(Members.decode(hash.table().spec(), field.bytes()));
                }
                if (values) {
                  reply.bulk(value);
                }
                reply.requireRoom();
                count[0]++;
              });
    } while (cursor != 0);
    return count[0];
  }
}
