package io.shmsketch.server.internal.command.exact;

import io.shmsketch.Sketch;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Deadlines;
import io.shmsketch.server.internal.keyspace.Deletion;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.keyspace.Types;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.function.Consumer;

/** The commands that take a key of any type. */
public final class AnyKey {
  private AnyKey() {}

  public static void del(Call call) throws IOException {
    Deletion deletion = call.keys().newDeletion();
    int existed = 0;
    try {
      for (int i = 1; i < call.size(); i++) {
        existed += call.keys().delete(call.word(i), deletion) ? 1 : 0;
      }
    } catch (IOException | RuntimeException e) {
      deletion.cancel();
      throw e;
    }
    int count = existed;
    finish(call, deletion, reply -> reply.integer(count));
  }

  public static void flush(Call call) throws IOException {
    if (call.size() > 2
        || (call.size() == 2 && !call.word(1).is("SYNC") && !call.word(1).is("ASYNC"))) {
      throw Refusal.syntax();
    }
    Deletion deletion = call.keys().newDeletion();
    call.keys().deleteAll(deletion);
    finish(call, deletion, Reply::ok);
  }

  public static void exists(Call call) throws IOException {
    int count = 0;
    for (int i = 1; i < call.size(); i++) {
      count += call.keys().exists(call.word(i)) ? 1 : 0;
    }
    call.reply().integer(count);
  }

  public static void type(Call call) throws IOException {
    Sketch sketch = call.keys().sketch(call.key());
    String otherwise = call.keys().hasString(call.key()) ? Types.STRING : "none";
    call.reply().status(sketch == null ? otherwise : Types.nameOf(sketch));
  }

  public static void expire(Call call, Expiry unit) throws IOException {
    Expiry.Condition condition = Expiry.Condition.read(call, 3, call.size());
    changeDeadline(call, condition, unit.read(call, 2, Long.MIN_VALUE));
  }

  public static void persist(Call call) throws IOException {
    changeDeadline(call, Expiry.Condition.IF_ANY, Keyspace.NEVER);
  }

  public static void ttl(Call call, Expiry unit) throws IOException {
    Value value = call.scratch();
    boolean isString = Strings.read(call.keys(), call.key(), value);
    call.reply().integer(unit.spell(isString ? Deadlines.of(value) : deadlineOfSketch(call)));
  }

  public static void rename(Call call) throws IOException {
    move(call, true);
    call.reply().ok();
  }

  public static void renamenx(Call call) throws IOException {
    call.reply().oneIf(move(call, false));
  }

  private static void finish(Call call, Deletion deletion, Consumer<Reply> answer)
      throws IOException {
    call.finishInSteps(
        reply -> {
          boolean done = deletion.step();
          if (done) {
            answer.accept(reply);
          }
          return done;
        });
  }

  private static void changeDeadline(Call call, Expiry.Condition condition, long deadline)
      throws IOException {
    Keyspace keys = call.keys();
    ExactMap strings = keys.stringsFor(call.key());
    if (strings != null && keys.hasString(call.key())) {
      call.reply().oneIf(condition.expire(strings, call.key(), deadline));
      return;
    }
    boolean allowed = condition.allows(deadlineOfSketch(call), deadline);
    if (allowed) {
      keys.expireAt(call.key(), deadline);
    }
    call.reply().oneIf(allowed);
  }

  private static long deadlineOfSketch(Call call) throws IOException {
    return call.keys().sketch(call.key()) == null
        ? Deadlines.ABSENT
        : call.keys().deadline(call.key());
  }

  private static boolean move(Call call, boolean overwrite) throws IOException {
    Keyspace keys = call.keys();
    Bytes from = call.key();
    Bytes to = call.word(2);
    if (!keys.exists(from)) {
      throw new Refusal("ERR no such key");
    }
    if (from.equals(to) || (!overwrite && keys.exists(to))) {
      return false;
    }
    if (keys.sketch(from) != null) {
      keys.handovers().renameSketch(from, to);
    } else {
      keys.handovers().renameString(from, to);
    }
    return true;
  }
}
