package io.shmsketch.server.internal.command.exact;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Deadlines;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import java.io.IOException;
import java.util.function.ToLongBiFunction;

/** The deadlines of a hash's fields: {@code HEXPIRE} and its family. */
public final class FieldExpiries {
  private static final long NO_FIELD = -2;
  private static final long NO_DEADLINE = -1;
  private static final long NOT_ALLOWED = 0;
  private static final long CHANGED = 1;
  private static final long DELETED = 2;

  private FieldExpiries() {}

  public static void hexpire(Call call, Expiry unit) throws IOException {
    long deadline = unit.read(call, 2, 0);
    int fieldsAt = call.word(3).is("FIELDS") ? 3 : 4;
    Expiry.Condition condition = Expiry.Condition.read(call, 3, fieldsAt);
    forEachField(
        call,
        fieldsAt,
        true,
        (table, field) -> {
          if (condition.expire(table, field, deadline)) {
            return deadline <= System.currentTimeMillis() ? DELETED : CHANGED;
          }
          return table.contains(field.key()) ? NOT_ALLOWED : NO_FIELD;
        });
  }

  public static void hpersist(Call call) throws IOException {
    forEachField(
        call,
        2,
        false,
        (table, field) -> {
          if (Expiry.Condition.IF_ANY.expire(table, field, Keyspace.NEVER)) {
            return CHANGED;
          }
          return table.contains(field.key()) ? NO_DEADLINE : NO_FIELD;
        });
  }

  public static void httl(Call call, Expiry unit) throws IOException {
    Value value = new Value();
    forEachField(
        call,
        2,
        false,
        (table, field) ->
            table.get(field.key(), value) ? unit.spell(Deadlines.of(value)) : NO_FIELD);
  }

  /** Answers for each field of the words {@code FIELDS count field...}. */
  private static void forEachField(
      Call call, int at, boolean removes, ToLongBiFunction<ExactMap, Bytes> action)
      throws IOException {
    if (!call.word(at).is("FIELDS")) {
      throw new Refusal("ERR Mandatory argument FIELDS is missing or not at the right position");
    }
    String notPositive = "ERR Parameter `numFields` should be greater than 0";
    if (Numbers.integer(call.word(at + 1), 1, Long.MAX_VALUE, notPositive)
        != call.size() - at - 2) {
      throw new Refusal("ERR The `numfields` parameter must match the number of arguments");
    }
    Fields hash = Hashes.find(call);
    ExactMap table = hash == null ? null : hash.values(call.command().name());
    if (table != null && removes) {
      Members.longest(table.spec(), call.request(), at + 2, 1);
      call.keys().beforeRemoving(call.key());
    }
    call.answerEach(
        at + 2,
        (reply, i) -> {
          Bytes field = call.memberIfPossible(table, i);
          reply.integer(
              table == null || field == null ? NO_FIELD : action.applyAsLong(table, field));
        });
  }
}
