package io.shmsketch.cli.input;

import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.input.field.FieldChoice.Syntax;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.quantile.ValueRange;
import org.jspecify.annotations.Nullable;

/**
 * What a sketch needs from each record, and where the user has said that it is.
 *
 * @param escaped whether a backslash in a text key starts an escape
 * @param group what chooses one of the sketches of a per-key sketch, or null
 */
public record RecordFormat(
    FieldChoice choice, boolean escaped, KeyRule key, @Nullable KeyRule group, Value value) {

  /** How a key is spelled. A quantile sketch takes a number in place of a key. */
  public enum Form {
    TEXT,
    LONG,
    NUMBER
  }

  /**
   * The keys that a sketch accepts.
   *
   * @param minLong the lowest {@code long} key. The highest is its complement.
   * @param range the numbers that a quantile sketch takes, and otherwise null
   */
  public record KeyRule(Form form, int maxBytes, long minLong, @Nullable ValueRange range) {
    public KeyRule(Form form, int maxBytes, long minLong) {
      this(form, maxBytes, minLong, null);
    }
  }

  /** What goes with a key. */
  public enum Value {
    NONE(""),
    WEIGHT("weight"),
    SIGNED_WEIGHT("weight"),
    SCORE("score"),
    BYTES("value");

    final String word;

    Value(String word) {
      this.word = word;
    }
  }

  /** Fails unless the user has chosen just the fields that the sketch needs. */
  public RecordFormat {
    if (choice.syntax() != Syntax.LINE) {
      if (value != Value.NONE && choice.number().isEmpty()) {
        throw Failure.usage("name the %1$s's field too, with --%1$s-field".formatted(value.word));
      }
      if (value == Value.NONE && !choice.number().isEmpty()) {
        throw Failure.usage("nothing takes a value here, so name only --field or --value-field");
      }
      if (group != null && choice.group().isEmpty()) {
        throw Failure.usage("the sketch is per key, so name the group's field with --group-field");
      }
      if (group == null && !choice.group().isEmpty()) {
        throw Failure.usage("--group-field needs a sketch that was created with --per-key");
      }
      if ((key.form != Form.TEXT && choice.key().size() != 1)
          || (group != null && group.form != Form.TEXT && choice.group().size() != 1)) {
        throw Failure.usage("the sketch takes numbers, so name exactly one field for each");
      }
    }
  }
}
