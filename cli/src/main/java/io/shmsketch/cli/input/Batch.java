package io.shmsketch.cli.input;

import io.shmsketch.CompositeKey;
import io.shmsketch.KeyBatch;
import io.shmsketch.cli.input.RecordFormat.Form;
import io.shmsketch.cli.input.RecordFormat.KeyRule;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.input.field.CsvHeader;
import io.shmsketch.cli.input.field.FieldChoice.Syntax;
import io.shmsketch.cli.input.field.Fields;
import io.shmsketch.cli.input.field.LineFields;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.text.Bytes;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.quantile.ValueRange;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The keys and values of a run of good {@link Records}, in the form that a sketch's batch methods
 * take.
 *
 * <p>A sketch refuses a whole batch for one bad key. So every record is checked here, where a bad
 * one can be named by its line and those before it can still be applied.
 */
public final class Batch {
  private final Records records;
  private final RecordFormat format;
  private final int groupSlot;
  private final int keySlot;
  private final KeyBatch keys = new KeyBatch();
  private final KeyRanges ranges;

  /** Whether each key is a range of its record as it stands, and is copied only on demand. */
  private final boolean keysInPlace;

  private final KeyBatch groups = new KeyBatch();
  private final KeyBatch values = new KeyBatch();
  private final CompositeKey composite = new CompositeKey();
  private final long[] weights;
  private final double[] numbers;
  private @Nullable Fields fields;
  private @Nullable CsvHeader headerOfFields;
  private int first;
  private int end;
  private int size;
  private @Nullable BadRecord bad;

  public Batch(Records records, RecordFormat format) {
    this.records = records;
    this.format = format;
    this.groupSlot = format.value() == Value.NONE ? 0 : 1;
    this.keySlot =
        groupSlot + (format.group() == null ? 0 : Math.max(1, format.choice().group().size()));
    int capacity = records.starts.length;
    this.ranges = new KeyRanges(capacity);
    this.keysInPlace =
        format.key().form() == Form.TEXT
            && !format.escaped()
            && switch (format.choice().syntax()) {
              case LINE -> true;
              case DELIMITED -> format.choice().key().size() == 1;
              default -> false;
            };
    boolean scored = format.value() == Value.SCORE;
    this.weights = new long[format.value() == Value.NONE || scored ? 0 : capacity];
    this.numbers = new double[scored || format.key().form() == Form.NUMBER ? capacity : 0];
  }

  /** Fills this batch from the records at {@code from} up to {@code to}, or the first bad one. */
  public void parse(int from, int to) {
    first = from;
    end = to;
    size = 0;
    bad = null;
    keys.clear();
    groups.clear();
    values.clear();
    if (from == to) {
      return;
    }
    try {
      if (keysInPlace && keySlot == 0 && format.choice().syntax() == Syntax.LINE) {
        takeWholeLines();
      } else {
        parseFields(fields());
      }
    } catch (IllegalArgumentException e) {
      bad = blame(size, e);
    }
  }

  private void takeWholeLines() {
    System.arraycopy(records.starts, first, ranges.starts, 0, end - first);
    System.arraycopy(records.ends, first, ranges.ends, 0, end - first);
    if (format.key().maxBytes() >= RecordReader.MAX_RECORD_BYTES) {
      size = end - first;
    }
    for (; size < end - first; size++) {
      requireFits(format.key(), ranges.ends[size] - ranges.starts[size]);
    }
  }

  private void parseFields(Fields found) {
    for (int index = first; index < end; index++, size++) {
      found.split(records.bytes, records.starts[index], records.ends[index]);
      if (format.value() != Value.NONE) {
        parseValue(found.bytes(), found.start(0), found.end(0));
      }
      if (format.group() != null) {
        parseKey(groups, format.group(), found, groupSlot, keySlot);
      }
      if (keysInPlace) {
        ranges.starts[size] = found.start(keySlot);
        ranges.ends[size] = found.end(keySlot);
        requireFits(format.key(), ranges.ends[size] - ranges.starts[size]);
      } else {
        parseKey(keys, format.key(), found, keySlot, found.slots());
      }
    }
  }

  /** Each CSV input has its own order of columns. */
  private Fields fields() {
    if (fields == null || !CsvHeader.same(headerOfFields, records.header)) {
      headerOfFields = records.header;
      fields =
          format.choice().syntax() == Syntax.LINE
              ? new LineFields(
                  format.group() != null,
                  format.key().form() == Form.NUMBER ? "a number" : "a key",
                  format.value() == Value.NONE ? "" : "a " + format.value().word,
                  format.value() == Value.BYTES)
              : format.choice().newFields(records.header);
    }
    return fields;
  }

  private void parseValue(byte[] bytes, int from, int to) {
    if (format.value() == Value.BYTES) {
      byte[] plain = format.escaped() ? Escapes.unescape(bytes, from, to - from) : null;
      int length = plain == null ? to - from : plain.length;
      if (length > ExactMap.MAX_VALUE_BYTES) {
        throw new IllegalArgumentException(
            "the value is longer than the limit of " + ExactMap.MAX_VALUE_BYTES + " bytes");
      }
      values.add(plain == null ? bytes : plain, plain == null ? from : 0, length);
      return;
    }
    if (format.value() == Value.SCORE) {
      numbers[size] = Numbers.score(bytes, from, to);
      return;
    }
    weights[size] = Numbers.integer(bytes, from, to);
    if (weights[size] < 0 && format.value() == Value.WEIGHT) {
      throw new IllegalArgumentException("a weight must not be negative: " + weights[size]);
    }
  }

  /** Reads a key from the slots {@code slot} up to {@code endSlot}. */
  private void parseKey(KeyBatch into, KeyRule key, Fields found, int slot, int endSlot) {
    byte[] bytes = found.bytes();
    int from = found.start(slot);
    int to = found.end(slot);
    if (key.form() == Form.NUMBER) {
      numbers[size] = Numbers.real(bytes, from, to);
      ValueRange range = key.range();
      if (range != null && !range.accepts(numbers[size])) {
        throw new IllegalArgumentException("a value must be " + range + ", not " + numbers[size]);
      }
    } else if (key.form() == Form.LONG) {
      requireFits(key, Long.BYTES);
      long value = Numbers.plainInteger(bytes, from, to);
      into.add(Numbers.inRange("a value", value, key.minLong(), ~key.minLong()));
    } else if (endSlot - slot > 1) {
      ByteBuffer joined = join(found, slot, endSlot);
      requireFits(key, joined.remaining());
      into.add(joined);
    } else if (format.escaped()) {
      byte[] plain = Escapes.unescape(bytes, from, to - from);
      addText(into, key, plain, 0, plain.length);
    } else {
      addText(into, key, bytes, from, to);
    }
  }

  private ByteBuffer join(Fields found, int slot, int endSlot) {
    composite.clear();
    for (int part = slot; part < endSlot; part++) {
      int length = found.end(part) - found.start(part);
      if (format.escaped()) {
        composite.add(Escapes.unescape(found.bytes(), found.start(part), length));
      } else {
        composite.add(found.bytes(), found.start(part), length);
      }
    }
    return composite.bytes();
  }

  private static void addText(KeyBatch into, KeyRule key, byte[] bytes, int from, int to) {
    requireFits(key, to - from);
    into.add(bytes, from, to - from);
  }

  private static void requireFits(KeyRule key, int length) {
    if (length > key.maxBytes()) {
      throw new IllegalArgumentException(
          "the key is longer than the limit of " + key.maxBytes() + " bytes");
    }
  }

  /**
   * Describes a record of this batch as bad. If a record with several lines does not even split
   * into fields, a stray quote may have swallowed good records, so it cannot be skipped as one.
   */
  public BadRecord blame(int index, Exception cause) {
    int start = records.starts[first + index];
    int stop = records.ends[first + index];
    boolean skippable = true;
    if (Bytes.indexOf('\n', records.bytes, start, stop) < stop) {
      try {
        fields().split(records.bytes, start, stop);
      } catch (IllegalArgumentException malformed) {
        skippable = false;
      }
    }
    long line = records.lineNumber(first + index);
    return new BadRecord(records.input, line, Failure.describe(cause), skippable);
  }

  /** Returns the record that ended this batch early, or null. */
  public @Nullable BadRecord bad() {
    return bad;
  }

  public int size() {
    return size;
  }

  public KeyBatch keys() {
    if (keysInPlace) {
      KeyRanges all = keyRanges();
      for (int index = keys.size(); index < size; index++) {
        all.copy(index, keys);
      }
    }
    return keys;
  }

  /** Returns the same keys as {@link #keys}, at less cost. */
  public KeyRanges keyRanges() {
    if (keysInPlace) {
      ranges.bytes = records.bytes;
      ranges.size = size;
    } else {
      ranges.pointInto(keys, size);
    }
    return ranges;
  }

  /** Returns the groups. After a bad record, there may be one more than {@link #size}. */
  public KeyBatch groups() {
    return groups;
  }

  /** Returns the values for a map. As with {@link #groups}, there may be one too many. */
  public KeyBatch values() {
    return values;
  }

  public long[] weights() {
    return weights;
  }

  /** Returns the scores, or the numbers that a quantile sketch takes in place of keys. */
  public double[] numbers() {
    return numbers;
  }

  /** Appends a whole record as it was written, and ends its line. */
  public void printRecord(int index, Output out) {
    records.print(first + index, out);
  }

  /** Appends a record's group, if it has one, and its key, as columns of a report. */
  public void printKey(int index, Output out) {
    if (format.group() != null) {
      print(groups, format.group(), groupSlot, index, out);
      out.tab();
    }
    print(keys(), format.key(), keySlot, index, out);
  }

  /** A number is printed as it was written, so that the caller can match it with its question. */
  private void print(KeyBatch parsed, KeyRule key, int slot, int index, Output out) {
    if (key.form() == Form.TEXT) {
      out.escaped(parsed.array(), parsed.offset(index), parsed.length(index));
    } else {
      Fields found = fields();
      found.split(records.bytes, records.starts[first + index], records.ends[first + index]);
      out.escaped(found.bytes(), found.start(slot), found.end(slot) - found.start(slot));
    }
  }
}
