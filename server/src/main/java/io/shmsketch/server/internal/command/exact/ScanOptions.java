package io.shmsketch.server.internal.command.exact;

import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Glob;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options and the reply that {@code SCAN} and its family share. */
public record ScanOptions(Glob pattern, int count, @Nullable String type, boolean withValues) {
  private static final int DEFAULT_COUNT = 10;

  /** A count is a hint, so a larger one is taken as this. */
  private static final int MAX_COUNT = 1000;

  public static long cursor(Bytes word) {
    try {
      return Long.parseUnsignedLong(word.quoted());
    } catch (NumberFormatException e) {
      throw new Refusal("ERR invalid cursor");
    }
  }

  /** Reads the words from {@code first} on. */
  public static ScanOptions read(Call call, int first) {
    Glob pattern = Glob.ANYTHING;
    long count = DEFAULT_COUNT;
    String type = null;
    boolean withValues = true;
    for (int i = first; i < call.size(); i++) {
      Bytes word = call.word(i);
      boolean hasNext = i + 1 < call.size();
      if (word.is("MATCH") && hasNext) {
        pattern = new Glob(call.word(++i));
      } else if (word.is("COUNT") && hasNext) {
        count = Numbers.integer(call.word(++i));
      } else if (word.is("TYPE") && hasNext && call.word(0).is("SCAN")) {
        type = call.word(++i).quoted();
      } else if (word.is("NOVALUES") && call.word(0).is("HSCAN")) {
        withValues = false;
      } else {
        throw Refusal.syntax();
      }
      if (count < 1) {
        throw Refusal.syntax();
      }
    }
    return new ScanOptions(pattern, (int) Math.min(count, MAX_COUNT), type, withValues);
  }

  static void reply(Reply reply, long cursor, List<Bytes> found) {
    reply.array(2);
    reply.bulk(Long.toUnsignedString(cursor));
    list(reply, found);
  }

  static void list(Reply reply, List<Bytes> found) {
    reply.array(found.size());
    for (Bytes each : found) {
      reply.bulk(each);
      reply.requireRoom();
    }
  }
}
