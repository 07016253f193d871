package io.shmsketch.cli.kind;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.exact.ExactSet;
import org.jspecify.annotations.Nullable;

/** The exact set, which does what a filter does and is never wrong. */
final class ExactSetKind extends Kind<ExactSet> {
  ExactSetKind(SketchSpec<?> spec) {
    super(ExactSet.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case QUERY, FILTER ->
          lookup(Answer.FLAG, (set, rows) -> set.containsEach(rows.keys, rows.flags));
      case DEDUP ->
          update(Value.NONE, Answer.FLAG, (set, rows) -> set.addEach(rows.keys, rows.flags));
      case REMOVE -> update(Value.NONE, Answer.NONE, (set, rows) -> set.removeAll(rows.keys));
      default -> super.operation(verb);
    };
  }
}
