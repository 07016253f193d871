package io.shmsketch.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import java.util.Locale;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of some {@link Records}, in the form that a sketch's batch methods take.
 *
 * <p>A sketch refuses a whole batch for one bad key. So every record is checked here, where a bad
 * one can be named by its line and those before it can still be applied.
 */
public final class Batch {
  /** So many digits always fit a {@code long}. */
  private static final int SAFE_DIGITS = 18;

  private final Records records;
  private final RecordFormat format;
  private final KeyBatch parsedKeys = new KeyBatch();
  private final long[] weights;
  private final double[] scores;
  private KeyBatch keys = parsedKeys;

  public Batch(Records records, RecordFormat format) {
    this.records = records;
    this.format = format;
    this.weights = new long[format.value() == Value.WEIGHT ? records.capacity() : 0];
    this.scores = new double[format.value() == Value.SCORE ? records.capacity() : 0];
  }

  /**
   * Fills this batch from what the records hold now, up to the first bad one. Returns what is wrong
   * with that one, or null if all are good.
   */
  public @Nullable BadRecordException parse() {
    KeyBatch texts = records.texts();
    if (format.keyIsWholeRecord() && records.longest() <= format.maxKeyBytes()) {
      keys = texts; // the usual case needs no copy
      return null;
    }
    keys = parsedKeys;
    keys.clear();
    try {
      for (int i = 0; i < texts.size(); i++) {
        int start = texts.offset(i);
        int end = start + texts.length(i);
        int keyEnd = format.value() == Value.NONE ? end : parseValue(texts.array(), start, end);
        parseKey(texts.array(), start, keyEnd);
      }
      return null;
    } catch (IllegalArgumentException e) {
      return new BadRecordException(records.lineNumber(size()), String.valueOf(e.getMessage()));
    }
  }

  public int size() {
    return keys.size();
  }

  public KeyBatch keys() {
    return keys;
  }

  public long[] weights() {
    return weights;
  }

  public double[] scores() {
    return scores;
  }

  /** Returns the whole records, as they were written. */
  public KeyBatch records() {
    return records.texts();
  }

  /** Returns the keys for a report: the bytes of a text key, or the digits of a {@code long}. */
  public KeyBatch keysAsText() {
    return format.keyType() == KeyType.LONG ? records() : keys;
  }

  private void parseKey(byte[] record, int start, int end) {
    if (format.keyType() == KeyType.LONG) {
      requireKeyFits(Long.BYTES);
      long key = integer(record, start, end, Numbers::plainInteger);
      keys.add(Numbers.inRange("a value", key, format.minLong(), ~format.minLong()));
    } else if (format.escaped()) {
      byte[] key = Escapes.unescape(record, start, end - start);
      requireKeyFits(key.length);
      keys.add(key);
    } else {
      requireKeyFits(end - start);
      keys.add(record, start, end - start);
    }
  }

  private void requireKeyFits(int length) {
    if (length > format.maxKeyBytes()) {
      throw new IllegalArgumentException(
          "the key is longer than the limit of " + format.maxKeyBytes() + " bytes");
    }
  }

  /** Reads the number after the last tab that has text behind it, and returns that tab's index. */
  private int parseValue(byte[] record, int start, int end) {
    int tab = Bytes.lastIndexOf('\t', record, start, Bytes.endOfText(record, start, end));
    if (tab < 0) {
      throw new IllegalArgumentException(
          "expected a key, a tab and a " + format.value().name().toLowerCase(Locale.ROOT));
    }
    if (format.value() == Value.SCORE) {
      scores[size()] = Numbers.score(text(record, tab + 1, end));
      return tab;
    }
    long weight = integer(record, tab + 1, end, Numbers::integer);
    if (weight < 0) {
      throw new IllegalArgumentException("a weight must not be negative: " + weight);
    }
    weights[size()] = weight;
    return tab;
  }

  /** Reads a few plain digits without making a string, and anything else with {@code parser}. */
  private static long integer(byte[] record, int from, int to, ToLongFunction<String> parser) {
    long value = 0;
    int at = from;
    while (at < to && at < from + SAFE_DIGITS && record[at] >= '0' && record[at] <= '9') {
      value = 10 * value + (record[at++] - '0');
    }
    return at == to && to > from ? value : parser.applyAsLong(text(record, from, to));
  }

  private static String text(byte[] record, int from, int to) {
    return new String(record, from, to - from, UTF_8);
  }
}
