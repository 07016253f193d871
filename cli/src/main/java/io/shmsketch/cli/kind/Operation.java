package io.shmsketch.cli.kind;

import io.shmsketch.Sketch;
import io.shmsketch.StoppedUpdateException;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;

/**
 * What a {@link Verb} does to one kind of sketch. It has no state, so threads can share it.
 *
 * @param value what each record must hold beside its key
 * @param writes whether it changes the sketch
 */
public record Operation(Value value, Answer answer, boolean writes, Step<Sketch> step) {
  /** What an operation says of each record. */
  public enum Answer {
    NONE,
    FLAG,
    COUNT,
    SCORE,
    BYTES
  }

  /** Applies some rows to a sketch, and fills in their answers. */
  public interface Step<T> {
    void apply(T sketch, Rows rows);
  }

  /** Applies some rows. Whether or not this throws, {@link Rows#done} then says how far it got. */
  public void apply(Sketch sketch, Rows rows) {
    try {
      step.apply(sketch, rows);
      rows.done = rows.size;
    } catch (StoppedUpdateException stopped) {
      // A batch method that throws anything else has applied nothing. A step that goes a row at a
      // time keeps the count itself.
      rows.done += stopped.applied();
      throw stopped;
    }
  }

  /** Returns the answer to a row as text. */
  public String answer(Rows rows, int row) {
    return switch (answer) {
      case NONE -> "ok";
      case FLAG -> Boolean.toString(rows.flags[row]);
      case COUNT -> Long.toString(rows.counts[row]);
      case SCORE -> Double.isNaN(rows.scores[row]) ? "false" : Numbers.print(rows.scores[row]);
      case BYTES -> {
        // No value is spelled as nothing, so that can stand for an absent key.
        byte[] found = rows.found[row];
        yield found == null ? "" : Escapes.escape(found, 0, found.length);
      }
    };
  }
}
