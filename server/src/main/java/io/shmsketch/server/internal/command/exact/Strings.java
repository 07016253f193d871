package io.shmsketch.server.internal.command.exact;

import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.dispatch.Series;
import io.shmsketch.server.internal.keyspace.Deadlines;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Strings, which are the values of one {@link ExactMap}. */
public final class Strings {
  private Strings() {}

  public static void get(Call call) throws IOException {
    Value value = call.scratch();
    if (read(call.keys(), call.key(), value)) {
      call.reply().bulk(value.array(), 0, value.length());
    } else if (sketchInTheWay(call.keys(), call.key()) instanceof HyperLogLog counter
        && counter.spec().parameters().getOrDefault("redis", 0).intValue() == 1) {
      call.reply().bulk(counter.toRedisValue());
    } else {
      requireNoSketch(call);
      call.reply().nil();
    }
  }

  public static void mget(Call call) throws IOException {
    Value value = call.scratch();
    call.reply().array(call.size() - 1);
    for (int i = 1; i < call.size(); i++) {
      if (read(call.keys(), call.word(i), value)) {
        call.reply().bulk(value.array(), 0, value.length());
        call.reply().requireRoom();
      } else {
        call.reply().nil();
      }
    }
  }

  public static void strlen(Call call) throws IOException {
    requireNoSketch(call);
    Value value = call.scratch();
    call.reply().integer(read(call.keys(), call.key(), value) ? value.length() : 0);
  }

  public static void set(Call call) throws IOException {
    SetOptions options = call.size() == 3 ? SetOptions.NONE : SetOptions.read(call, 3);
    AtomicReference<byte[]> old = options.returnsOld() ? new AtomicReference<>() : null;
    if (old != null) {
      requireNoSketch(call);
    }
    boolean done = put(call.keys(), call.key(), call.word(2), options, old);
    if (old != null) {
      call.reply().bulk(old.get());
    } else if (done) {
      call.reply().ok();
    } else {
      call.reply().nil();
    }
  }

  public static void setEach(Series series, Reply reply) throws IOException {
    if (series.words() == 3) {
      updateEach(
          series,
          value -> {
            Bytes bytes = series.word(value.indexInBatch(), 2);
            value.set(bytes.array(), bytes.offset(), bytes.length()).persist();
          },
          i -> reply.ok());
    }
  }

  public static void setnx(Call call) throws IOException {
    call.reply().oneIf(put(call.keys(), call.key(), call.word(2), SetOptions.IF_ABSENT, null));
  }

  public static void setex(Call call, Expiry unit) throws IOException {
    put(call.keys(), call.key(), call.word(3), SetOptions.until(unit.read(call, 2, 1)), null);
    call.reply().ok();
  }

  public static void getset(Call call) throws IOException {
    requireNoSketch(call);
    AtomicReference<byte[]> old = new AtomicReference<>();
    put(call.keys(), call.key(), call.word(2), SetOptions.NONE, old);
    call.reply().bulk(old.get());
  }

  public static void mset(Call call) throws IOException {
    requirePairs(call);
    putPairs(call);
    call.reply().ok();
  }

  public static void msetnx(Call call) throws IOException {
    requirePairs(call);
    boolean allAbsent = true;
    for (int i = 1; i < call.size() && allAbsent; i += 2) {
      allAbsent = !call.keys().exists(call.word(i));
    }
    if (allAbsent) {
      putPairs(call);
    }
    call.reply().oneIf(allAbsent);
  }

  public static void getdel(Call call) throws IOException {
    getAndChange(call, Value::remove);
  }

  public static void getex(Call call) throws IOException {
    Expiry unit = call.size() == 4 ? Expiry.named(call.word(2)) : null;
    if (call.size() == 2) {
      get(call);
    } else if (call.size() == 3 && call.word(2).is("PERSIST")) {
      getAndChange(call, Value::persist);
    } else if (unit != null) {
      getAndChange(call, value -> Deadlines.apply(unit.read(call, 3, 1), value));
    } else {
      throw Refusal.syntax();
    }
  }

  public static void delifeq(Call call) throws IOException {
    requireNoSketch(call);
    ExactMap strings = call.keys().stringsFor(call.key());
    call.reply().oneIf(strings != null && strings.remove(call.key().key(), call.word(2).toArray()));
  }

  public static void append(Call call) throws IOException {
    Bytes more = call.word(2);
    int[] length = new int[1];
    toModify(call)
        .update(
            call.key().key(),
            value -> {
              int before = value.isPresent() ? value.length() : 0;
              length[0] = requireFits(before + more.length());
              byte[] joined = new byte[length[0]];
              System.arraycopy(value.array(), 0, joined, 0, before);
              System.arraycopy(more.array(), more.offset(), joined, before, more.length());
              value.set(joined);
            });
    call.reply().integer(length[0]);
  }

  public static void incr(Call call, long amount) throws IOException {
    call.reply()
        .integer(Increments.add(toModify(call), call.key(), amount, Numbers.NOT_AN_INTEGER));
  }

  /** Runs {@code INCR}, or with a third word {@code INCRBY}. */
  public static void incrEach(Series series, Reply reply) throws IOException {
    boolean byOne = series.words() == 2;
    byte[] digits = new byte[Numbers.MAX_INTEGER_BYTES];
    updateEach(
        series,
        value -> {
          int i = value.indexInBatch();
          long amount = byOne ? 1 : Numbers.integer(series.word(i, 2));
          series.numbers[i] = Increments.addTo(value, amount, Numbers.NOT_AN_INTEGER, digits);
        },
        request -> reply.integer(series.numbers[request]));
  }

  public static void incrby(Call call) throws IOException {
    incr(call, Numbers.integer(call.word(2)));
  }

  public static void decrby(Call call) throws IOException {
    long amount = Numbers.integer(call.word(2));
    if (amount == Long.MIN_VALUE) {
      throw new Refusal("ERR decrement would overflow");
    }
    incr(call, -amount);
  }

  public static void incrbyfloat(Call call) throws IOException {
    call.reply()
        .bulk(Increments.addReal(toModify(call), call.key(), call.word(2), Numbers.NOT_A_FLOAT));
  }

  public static boolean read(Keyspace keys, Bytes key, Value into) throws IOException {
    ExactMap strings = keys.stringsFor(key);
    return strings != null && strings.get(key.key(), into) && !keys.hidesString(key);
  }

  /**
   * Sets a string in place of whatever a key holds, if the options allow. Returns whether they did.
   *
   * @param old receives the string that was there, if it is wanted
   */
  static boolean put(
      Keyspace keys,
      Bytes key,
      Bytes bytes,
      SetOptions options,
      @Nullable AtomicReference<byte[]> old)
      throws IOException {
    requireFits(bytes.length());
    if (keys.mayBeSketch(key)) {
      if (keys.sketch(key) != null) {
        return replaceSketch(keys, key, bytes, options);
      }
      keys.makeWayForString(key);
    }
    boolean[] allowed = new boolean[1];
    keys.strings()
        .update(
            key.key(),
            value -> {
              if (old != null) {
                old.set(value.isPresent() ? value.toByteArray() : null);
              }
              allowed[0] = options.allow(value);
              if (allowed[0]) {
                value.set(bytes.array(), bytes.offset(), bytes.length());
                if (!options.keepsDeadline()) {
                  Deadlines.apply(options.deadline(), value);
                }
              }
            });
    return allowed[0];
  }

  /** Checks the length of a string or of a hash's value, and returns it. */
  static int requireFits(int length) {
    if (length > ExactMap.MAX_VALUE_BYTES) {
      throw Refusal.tooLarge("a value", ExactMap.MAX_VALUE_BYTES, "bytes");
    }
    return length;
  }

  /** Updates the string of each request, unless one of their keys may be a sketch's. */
  private static void updateEach(Series series, ExactMap.Updater update, IntConsumer answer)
      throws IOException {
    KeyBatch keys = series.keysOfStrings();
    if (keys != null) {
      ExactMap strings = series.keys().strings();
      series.apply(() -> strings.updateEach(keys, update), answer);
    }
  }

  private static boolean replaceSketch(Keyspace keys, Bytes key, Bytes bytes, SetOptions options)
      throws IOException {
    if (options.ifEqualTo() != null) {
      throw Refusal.wrongType();
    }
    if (options.ifAbsent()) {
      return false;
    }
    long deadline = options.keepsDeadline() ? keys.deadline(key) : options.deadline();
    keys.handovers()
        .replaceByString(
            key,
            value ->
                Deadlines.apply(
                    deadline, value.set(bytes.array(), bytes.offset(), bytes.length())));
    return true;
  }

  private static void requirePairs(Call call) throws IOException {
    if (call.size() % 2 == 0) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    for (int i = 1; i < call.size(); i += 2) {
      requireFits(call.word(i + 1).length());
      if (call.keys().mayBeSketch(call.word(i)) && call.keys().isInMap(call.word(i))) {
        throw Refusal.wrongType();
      }
    }
  }

  private static void putPairs(Call call) throws IOException {
    for (int i = 1; i < call.size(); i += 2) {
      put(call.keys(), call.word(i), call.word(i + 1), SetOptions.NONE, null);
    }
  }

  private static void getAndChange(Call call, Consumer<Value> change) throws IOException {
    requireNoSketch(call);
    AtomicReference<byte[]> old = new AtomicReference<>();
    ExactMap strings = call.keys().stringsFor(call.key());
    if (strings != null) {
      strings.update(
          call.key().key(),
          value -> {
            old.set(value.isPresent() ? value.toByteArray() : null);
            if (value.isPresent()) {
              change.accept(value);
            }
          });
    }
    call.reply().bulk(old.get());
  }

  /** Returns the table, for a command that builds on the string that its key has, if any. */
  private static ExactMap toModify(Call call) throws IOException {
    if (call.keys().mayBeSketch(call.key())) {
      requireNoSketch(call);
      call.keys().makeWayForString(call.key());
    }
    return call.keys().strings();
  }

  private static void requireNoSketch(Call call) throws IOException {
    if (sketchInTheWay(call.keys(), call.key()) != null) {
      throw Refusal.wrongType();
    }
  }

  private static @Nullable Sketch sketchInTheWay(Keyspace keys, Bytes key) throws IOException {
    return keys.mayBeSketch(key) ? keys.sketch(key) : null;
  }
}
