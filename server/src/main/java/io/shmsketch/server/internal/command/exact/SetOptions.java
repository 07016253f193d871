package io.shmsketch.server.internal.command.exact;

import io.shmsketch.exact.Value;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Refusal;
import org.jspecify.annotations.Nullable;

/** The options of the command {@code SET}. */
record SetOptions(
    boolean ifAbsent,
    boolean ifPresent,
    @Nullable Bytes ifEqualTo,
    boolean returnsOld,
    boolean keepsDeadline,
    long deadline) {

  static final SetOptions NONE = until(Keyspace.NEVER);
  static final SetOptions IF_ABSENT =
      new SetOptions(true, false, null, false, false, Keyspace.NEVER);

  static SetOptions until(long deadline) {
    return new SetOptions(false, false, null, false, false, deadline);
  }

  /** Reads the words from {@code first} on. An option may be repeated, but not contradicted. */
  static SetOptions read(Call call, int first) {
    boolean nx = false;
    boolean xx = false;
    boolean get = false;
    boolean keep = false;
    Bytes equalTo = null;
    Expiry unit = null;
    int amountAt = 0;
    for (int i = first; i < call.size(); i++) {
      Bytes word = call.word(i);
      boolean hasNext = i + 1 < call.size();
      Expiry named = Expiry.named(word);
      if (named != null && hasNext && !keep && (unit == null || unit == named)) {
        unit = named;
        amountAt = ++i;
      } else if (word.is("NX") && !xx && equalTo == null) {
        nx = true;
      } else if (word.is("XX") && !nx && equalTo == null) {
        xx = true;
      } else if (word.is("IFEQ") && hasNext && !nx && !xx) {
        equalTo = call.word(++i);
      } else if (word.is("GET")) {
        get = true;
      } else if (word.is("KEEPTTL") && unit == null) {
        keep = true;
      } else {
        throw Refusal.syntax();
      }
    }
    long deadline = unit == null ? Keyspace.NEVER : unit.read(call, amountAt, 1);
    return new SetOptions(nx, xx, equalTo, get, keep, deadline);
  }

  boolean allow(Value current) {
    return current.isPresent()
        ? !ifAbsent && (ifEqualTo == null || ifEqualTo.equals(Increments.bytesOf(current)))
        : !ifPresent && ifEqualTo == null;
  }
}
