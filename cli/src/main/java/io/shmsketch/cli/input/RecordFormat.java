package io.shmsketch.cli.input;

import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.frequency.RangeCounter;

/**
 * How a record spells a key, and which keys the sketch accepts.
 *
 * @param keyType whether the key is text or a decimal {@code long}
 * @param escaped whether a backslash in a text key starts an escape
 * @param value what follows the key, after the record's last tab
 * @param maxKeyBytes the length of the longest key
 * @param minLong the lowest {@code long} key. The highest is its complement.
 */
public record RecordFormat(
    KeyType keyType, boolean escaped, Value value, int maxKeyBytes, long minLong) {

  /** The number that goes with a key. */
  public enum Value {
    NONE,
    WEIGHT,
    SCORE
  }

  /** Returns a format with the limits of a sketch. */
  public static RecordFormat of(Sketch sketch, KeyType keyType, boolean escaped, Value value) {
    return new RecordFormat(
        keyType,
        escaped,
        value,
        sketch.spec().maxKeyBytes(),
        sketch instanceof RangeCounter range ? range.minValue() : Long.MIN_VALUE);
  }

  boolean keyIsWholeRecord() {
    return keyType == KeyType.TEXT && !escaped && value == Value.NONE;
  }
}
