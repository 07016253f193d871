package io.shmsketch.cli.kind;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.membership.CountingBloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import org.jspecify.annotations.Nullable;

/** The Bloom and cuckoo filters. */
final class FilterKind extends Kind<MembershipFilter> {
  FilterKind(SketchSpec<?> spec) {
    super(MembershipFilter.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case QUERY, FILTER ->
          lookup(Answer.FLAG, (filter, rows) -> filter.mightContainEach(rows.keys, rows.flags));
      case DEDUP ->
          has(DedupFilter.class)
              ? update(
                  Value.NONE,
                  Answer.FLAG,
                  (filter, rows) -> ((DedupFilter) filter).addEach(rows.keys, rows.flags))
              : null;
      case REMOVE ->
          has(RemovableFilter.class) ? update(Value.NONE, Answer.NONE, FilterKind::remove) : null;
      default -> super.operation(verb);
    };
  }

  /** A key that was not removed is usually absent. One whose counters have lost count stays. */
  private static void remove(MembershipFilter filter, Rows rows) {
    if (((RemovableFilter) filter).removeAll(rows.keys) < rows.size
        && filter instanceof CountingBloomFilter counting) {
      for (int row = 0; row < rows.size; row++) {
        rows.stuck += counting.approximateCount(rows.key(row)) == CountingBloomFilter.STUCK ? 1 : 0;
      }
    }
  }
}
