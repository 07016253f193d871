package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Request;
import java.io.IOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table of commands.
 *
 * @param name in capitals
 * @param group the heading under which the manual lists it
 * @param arity how many words it has with its name; if negative, at least so many
 * @param seriesHandler how to run many of it at once, if there is a way
 */
public record Command(
    String name,
    String group,
    int arity,
    Kind kind,
    Keys keys,
    Probe probe,
    Handler handler,
    Series.@Nullable Handler seriesHandler) {
  /** Runs a command, and writes one reply or throws. */
  public interface Handler {
    void run(Call call) throws IOException;
  }

  /** What the dispatcher must know of a command. */
  public enum Kind {
    READ("readonly"),
    WRITE("write"),
    /** It changes every key, so it waits for any long command. */
    WRITE_ALL("write"),
    /** It touches no key. */
    PLAIN("fast"),
    /** It cannot be part of a transaction. */
    ALONE("no_multi"),
    /** It runs at once in a transaction, where others are queued. */
    CONTROL("fast"),
    /** It needs no password, and cannot be part of a transaction. */
    GREETING("no_auth"),
    /** It needs no password, and runs at once in a transaction. */
    PARTING("no_auth");

    /** The flag that Redis gives such a command. */
    public final String flag;

    Kind(String flag) {
      this.flag = flag;
    }
  }

  /** Which words of a command are keys. A last word of -1 is the request's last. */
  public enum Keys {
    NONE(0, 0, 0),
    ONE(1, 1, 1),
    TWO(1, 2, 1),
    ALL(1, -1, 1),
    PAIRS(1, -1, 2),
    /** A key, and sources among the other words. Clients are told only of the first. */
    MERGE(1, 1, 1);

    public final int first;
    public final int last;
    public final int step;

    Keys(int first, int last, int step) {
      this.first = first;
      this.last = last;
      this.step = step;
    }

    private int end(Request request) {
      return this == NONE ? 0 : last < 0 || this == MERGE ? request.size() : last + 1;
    }
  }

  /** Which word a command most likely looks up in a hash table, for {@link ReadAhead}. */
  public enum Probe {
    NOTHING,
    /** Its key, among the strings. */
    KEY,
    /** The word after its key, in the key's sketch. */
    MEMBER,
    /** Its last word, in the key's sketch. */
    LAST_MEMBER
  }

  /** Returns the name as replies spell it. */
  public String lowerCaseName() {
    return name.toLowerCase(Locale.ROOT);
  }

  boolean takes(int words) {
    return arity < 0 ? words >= -arity : words == arity;
  }

  /** Checks what can be checked without running the command. */
  void requireWellFormed(Request request) {
    if (!takes(request.size())) {
      throw Refusal.arity(lowerCaseName());
    }
    for (int i = keys.first; i < keys.end(request); i += keys.step) {
      if (request.word(i).length() > Limits.KEY_BYTES) {
        throw Refusal.tooLarge("a key", Limits.KEY_BYTES, "bytes");
      }
    }
  }

  /** Returns copies of the words that may be keys. */
  Set<Bytes> keysOf(Request request) {
    Set<Bytes> all = new HashSet<>();
    for (int i = keys.first; i < keys.end(request); i += keys.step) {
      all.add(request.word(i).copy());
    }
    return all;
  }

  boolean touches(Request request, Set<Bytes> held) {
    for (int i = keys.first; i < keys.end(request); i += keys.step) {
      if (held.contains(request.word(i))) {
        return true;
      }
    }
    return kind == Kind.WRITE_ALL;
  }
}
