package io.shmsketch.cli.kind;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.ScoredMember;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The sorted set, whose members have scores. */
final class SortedSetKind extends Kind<SkipListSet> {
  SortedSetKind(SketchSpec<?> spec) {
    super(SkipListSet.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case ADD, ADD_WEIGHTED ->
          update(Value.SCORE, Answer.NONE, (set, rows) -> set.putAll(rows.keys, rows.numbers));
      case INCREMENT ->
          update(
              Value.SCORE,
              Answer.SCORE,
              (set, rows) ->
                  rows.forEach(i -> rows.scores[i] = set.increment(rows.key(i), rows.numbers[i])));
      case QUERY ->
          lookup(
              Answer.SCORE,
              (set, rows) -> rows.forEach(i -> rows.scores[i] = set.score(rows.key(i))));
      case REMOVE -> update(Value.NONE, Answer.NONE, (set, rows) -> set.removeAll(rows.keys));
      default -> null;
    };
  }

  @Override
  public @Nullable Report<Sketch> count(Range range) {
    double from = range.fromScore();
    double to = range.toScore();
    return range.isGiven()
        ? report((set, table) -> table.row(Long.toString(set.count(from, to))))
        : super.count(range);
  }

  @Override
  public @Nullable Report<Sketch> top(int limit, boolean bounds) {
    return bounds
        ? null
        : report((set, table) -> print(set.cursor().byRankDescending(0, limit), table));
  }

  @Override
  public Report<Sketch> members(Range range) {
    double from = range.fromScore();
    double to = range.toScore();
    return report((set, table) -> print(set.cursor().byScore(from, to), table));
  }

  @Override
  public Report<Sketch> removal(Range range) {
    double from = range.fromScore();
    double to = range.toScore();
    return report((set, table) -> table.row(Long.toString(set.removeByScore(from, to))));
  }

  private static void print(Cursor cursor, Table table) throws IOException {
    while (cursor.next()) {
      ScoredMember member = cursor.current();
      table.row(member.array(), member.length(), Numbers.print(member.score()));
    }
  }
}
