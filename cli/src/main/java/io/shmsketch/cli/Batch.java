package io.shmsketch.cli;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.type.Spec;
import java.util.Locale;

/** Some parsed lines of one input. */
final class Batch {
  private static final int MAX_BYTES = 1 << 20;

  /** What follows the key on a line, after a tab. */
  enum Column {
    NONE,
    WEIGHT,
    SCORE
  }

  final KeyBatch keys = new KeyBatch();

  /** The keys as they were written. */
  final KeyBatch texts;

  final long[] weights;
  final double[] scores;
  final long[] lineNumbers;

  private final boolean longKeys;
  private final Column column;
  private final int maxKeyBytes;
  private final long minValue;
  private int bytes;

  Batch(Sketch sketch, KeyType keyType, Column column, int maxLines) {
    this.longKeys = keyType == KeyType.LONG;
    this.column = column;
    this.texts = longKeys ? new KeyBatch() : keys;
    this.weights = new long[column == Column.WEIGHT ? maxLines : 0];
    this.scores = new double[column == Column.SCORE ? maxLines : 0];
    this.lineNumbers = new long[maxLines];
    this.maxKeyBytes = ((Spec<?>) sketch.spec()).layout().maxKeyBytes();
    this.minValue = sketch instanceof RangeCounter range ? range.minValue() : Long.MIN_VALUE;
  }

  /**
   * Adds the reader's line. It is checked here, so that a bad one is named and the rest still
   * apply.
   */
  void add(LineReader line) {
    int index = size();
    int end = column == Column.NONE ? line.end() : readColumn(line, index);
    int length = end - line.start();
    Checks.keyLength(longKeys ? Long.BYTES : length, maxKeyBytes);
    if (longKeys) {
      keys.add(
          Checks.inRange(
              "a value",
              line.integer(line.start(), end, Numbers::plainInteger),
              minValue,
              ~minValue));
    }
    texts.add(line.array(), line.start(), length);
    lineNumbers[index] = line.number();
    bytes += length;
  }

  private int readColumn(LineReader line, int index) {
    int tab = line.lastIndexOf('\t', line.endOfText());
    if (tab < 0) {
      throw new IllegalArgumentException(
          "expected a key, a tab and a " + column.name().toLowerCase(Locale.ROOT));
    }
    if (column == Column.WEIGHT) {
      weights[index] = Checks.weight(line.integer(tab + 1, line.end(), Numbers::integer));
    } else {
      scores[index] = Numbers.real(line.text(tab + 1, line.end()));
    }
    return tab;
  }

  int size() {
    return keys.size();
  }

  boolean isFull() {
    return size() == lineNumbers.length || bytes >= MAX_BYTES;
  }

  void clear() {
    keys.clear();
    texts.clear();
    bytes = 0;
  }
}
