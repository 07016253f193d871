package io.shmsketch.cli.kind;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.exact.ExactMap;
import org.jspecify.annotations.Nullable;

/** The exact map, whose keys have values of bytes. Adding a key again replaces its value. */
final class ExactMapKind extends Kind<ExactMap> {
  ExactMapKind(SketchSpec<?> spec) {
    super(ExactMap.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case ADD ->
          update(
              Value.BYTES,
              Answer.NONE,
              (map, rows) -> rows.forEach(i -> map.put(rows.asKey(i), rows.value(i))));
      case QUERY ->
          lookup(
              Answer.BYTES,
              (map, rows) -> rows.forEach(i -> rows.found[i] = map.get(rows.asKey(i))));
      case FILTER ->
          lookup(
              Answer.FLAG,
              (map, rows) -> rows.forEach(i -> rows.flags[i] = map.contains(rows.asKey(i))));
      case REMOVE ->
          update(
              Value.NONE, Answer.NONE, (map, rows) -> rows.forEach(i -> map.remove(rows.asKey(i))));
      default -> null;
    };
  }
}
