package io.shmsketch.cli.kind;

import io.shmsketch.KeyType;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Escapes;
import java.io.IOException;
import java.util.function.Supplier;

/**
 * The lines of a report, as columns between tabs. For a per-key sketch each starts with its group.
 * What is in doubt is gathered over all groups, and told once at the end.
 */
public final class Table {
  private final Streams streams;
  private final Supplier<KeyType> keyType;
  private final KeyType groupType;
  private String prefix = "";
  private boolean explainedEscapes;
  private long rows;
  private long leftOut;
  private long overcount;
  private long maxOmitted;

  /** The type of the keys is asked for only if one is printed. */
  public Table(Streams streams, Supplier<KeyType> keyType, KeyType groupType) {
    this.streams = streams;
    this.keyType = keyType;
    this.groupType = groupType;
  }

  void startGroup(byte[] group) {
    prefix = spell(groupType, group, group.length) + "\t";
  }

  void row(String columns) throws IOException {
    rows++;
    streams.out().text(prefix + columns).endLine().flushIfLarge();
  }

  void row(byte[] key, int length, String values) throws IOException {
    row(spell(keyType.get(), key, length) + "\t" + values);
  }

  private String spell(KeyType type, byte[] key, int length) {
    if (type == KeyType.LONG && length == Long.BYTES) {
      return Long.toString(Bytes.word(key, 0));
    }
    String text = Escapes.escape(key, 0, length);
    if (!explainedEscapes && text.contains("\\")) {
      explainedEscapes = true;
      streams.say("some keys are printed with backslash escapes; read them back with --escaped");
    }
    return text;
  }

  /** Notes keys that were left out, how far counts may be too high, and what may be missing. */
  void doubt(long keysLeftOut, long error, long missingCount) {
    leftOut += keysLeftOut;
    overcount = Math.max(overcount, error);
    maxOmitted = Math.max(maxOmitted, missingCount);
  }

  public boolean isEmpty() {
    return rows == 0;
  }

  /** Writes the table, and then its doubts to standard error. */
  public void finish() throws IOException {
    streams.out().flush();
    if (leftOut > 0) {
      streams.say(
          "left out %s that the sketch cannot tell from noise; --bounds lists every key"
              .formatted(leftOut == 1 ? "1 key" : leftOut + " keys"));
    }
    if (overcount > 0) {
      streams.say(
          "a count may be up to " + overcount + " too high; --bounds gives the range of each");
    }
    if (maxOmitted == Long.MAX_VALUE) {
      streams.say(
          "any key may be missing, because the machine has crashed, a count has reached its limit, or a window's slices are too short");
    } else if (maxOmitted > 0 && leftOut == 0) {
      streams.say("a key that is not listed may have a count of up to " + maxOmitted);
    }
  }
}
