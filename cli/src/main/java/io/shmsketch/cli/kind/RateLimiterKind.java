package io.shmsketch.cli.kind;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.kind.Operation.Answer;
import io.shmsketch.exact.RateLimiter;
import org.jspecify.annotations.Nullable;

/** The rate limiter. Passing a record takes a permit, and a query asks how long to wait for one. */
final class RateLimiterKind extends Kind<RateLimiter> {
  RateLimiterKind(SketchSpec<?> spec) {
    super(RateLimiter.class, spec);
  }

  @Override
  public @Nullable Operation operation(Verb verb) {
    return switch (verb) {
      case FILTER ->
          update(
              Value.NONE,
              Answer.FLAG,
              (limiter, rows) -> limiter.tryAcquireEach(rows.keys, rows.flags));
      case QUERY ->
          lookup(
              Answer.COUNT,
              (limiter, rows) ->
                  rows.forEach(i -> rows.counts[i] = limiter.millisToWait(rows.key(i))));
      case REMOVE ->
          update(
              Value.NONE,
              Answer.NONE,
              (limiter, rows) -> rows.forEach(i -> limiter.remove(rows.asKey(i))));
      default -> null;
    };
  }
}
