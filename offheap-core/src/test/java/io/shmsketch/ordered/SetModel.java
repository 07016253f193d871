package io.shmsketch.ordered;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Random commands on a sorted set, each paired with the same question to a reference. */
final class SetModel {
  /** Something that answers as a sorted set should. Ranges list member=score. */
  interface Reference {
    /** Returns whether the member is new. */
    boolean put(String member, double score) throws IOException;

    /** Returns whether the put was allowed, under options as Redis names them. */
    boolean putIf(String member, double score, List<String> options) throws IOException;

    long removeByScore(double from, double to) throws IOException;

    long removeByRank(int from, int to) throws IOException;

    /** Returns NaN if the sum is refused. */
    double increment(String member, double delta) throws IOException;

    boolean remove(String member) throws IOException;

    double score(String member) throws IOException;

    long rank(String member, boolean reverse) throws IOException;

    List<String> byScore(double from, double to, boolean descending) throws IOException;

    List<String> byRank(int from, int to, boolean descending) throws IOException;
  }

  private static final double[] SCORES = {
    Double.NEGATIVE_INFINITY,
    -1e300,
    -2.5,
    0,
    Double.MIN_VALUE,
    1,
    1,
    1,
    0.1,
    Double.POSITIVE_INFINITY
  };
  private static final String[] PREFIXES = {"", "a", "a\0", "abcd", "é", "🔑", "\uFFFD"};

  private record Condition(PutRule rule, List<String> options) {}

  private static final List<Condition> CONDITIONS =
      List.of(
          new Condition(PutRule.DROP_LOWEST, List.of()),
          new Condition(PutRule.IF_ABSENT, List.of("NX")),
          new Condition(PutRule.IF_PRESENT, List.of("XX")),
          new Condition(PutRule.IF_GREATER, List.of("GT")),
          new Condition(PutRule.IF_LESS, List.of("LT")),
          new Condition(PutRule.IF_PRESENT.and(PutRule.IF_GREATER), List.of("XX", "GT")),
          new Condition(PutRule.IF_LESS.and(PutRule.IF_PRESENT), List.of("XX", "LT")));

  private SetModel() {}

  static void run(long seed, int steps, Reference reference) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    int suffixes = 1 + random.nextInt(60);
    int capacity = suffixes * (random.nextBoolean() ? PREFIXES.length : 1);
    SkipListSet set = SkipListSet.spec(capacity, 12).allocateDirect();
    Cursor cursor = set.cursor();
    for (int step = 0; step < steps; step++) {
      int suffix = random.nextInt(suffixes);
      String member = PREFIXES[random.nextInt(PREFIXES.length)] + (suffix == 0 ? "" : suffix);
      double score = score(random);
      double other = score(random);
      int from = random.nextInt(8 * suffixes);
      int to = random.nextInt(8 * suffixes);
      boolean down = random.nextBoolean();
      boolean fits = set.size() < capacity || !Double.isNaN(set.score(member));
      switch (random.nextInt(fits ? 0 : 5, 16)) {
        case 0, 1, 2 -> assertThat(set.put(member, score)).isEqualTo(reference.put(member, score));
        case 3 ->
            assertThat(set.putIfAbsent(member, score))
                .isEqualTo(reference.putIf(member, score, List.of("NX")));
        case 4 ->
            assertThat((Object) increment(set, member, score))
                .isEqualTo(reference.increment(member, score));
        case 5 -> assertThat(set.remove(member)).isEqualTo(reference.remove(member));
        case 6 -> assertThat((Object) set.score(member)).isEqualTo(reference.score(member));
        case 7 ->
            assertThat(down ? set.reverseRank(member) : set.rank(member))
                .isEqualTo(reference.rank(member, down));
        case 8 ->
            assertThat(
                    drain(
                        down
                            ? cursor.byScoreDescending(score, other)
                            : cursor.byScore(score, other)))
                .isEqualTo(reference.byScore(score, other, down))
                .hasSize((int) set.count(score, other));
        case 9 ->
            assertThat(drain(down ? cursor.byRankDescending(from, to) : cursor.byRank(from, to)))
                .isEqualTo(reference.byRank(from, to, down));
        case 10, 11, 12 -> {
          Condition condition = CONDITIONS.get(random.nextInt(CONDITIONS.size()));
          PutRule rule = fits ? condition.rule : condition.rule.and(PutRule.DROP_LOWEST);
          // The reference has no capacity, so it takes the member and then drops its lowest.
          boolean allowed = reference.putIf(member, score, condition.options);
          if (allowed && !fits) {
            allowed = reference.rank(member, false) > 0;
            reference.removeByRank(0, 1);
          }
          assertThat(set.put(member, score, rule)).as("%s", rule).isEqualTo(allowed);
        }
        case 13 -> checkPollIfDue(set, reference, score);
        case 14 -> {
          if (random.nextInt(8) > 0) { // Mostly a few members go, so that the set can fill.
            int start = from / 8;
            assertThat(set.removeByRank(start, start + to % 3))
                .isEqualTo(reference.removeByRank(start, start + to % 3));
          } else if (down) {
            assertThat(set.removeByRank(from, to)).isEqualTo(reference.removeByRank(from, to));
          } else {
            assertThat(set.removeByScore(score, other))
                .isEqualTo(reference.removeByScore(score, other));
          }
        }
        default -> checkEnd(set, reference, down, random.nextBoolean());
      }
    }
    set.verify();
    assertThat(drain(cursor.byRank(0, set.size()))).isEqualTo(reference.byRank(0, 9999, false));
  }

  private static void checkEnd(SkipListSet set, Reference reference, boolean last, boolean take)
      throws IOException {
    ScoredMember end = new ScoredMember();
    boolean found =
        take
            ? (last ? set.pollLast(end) : set.pollFirst(end))
            : (last ? set.last(end) : set.first(end));
    assertThat(found ? List.of(end.toString()) : List.of()).isEqualTo(reference.byRank(0, 1, last));
    if (found && take) {
      reference.remove(end.memberAsString());
    }
  }

  private static void checkPollIfDue(SkipListSet set, Reference reference, double now)
      throws IOException {
    List<String> due =
        reference.byRank(0, 1, false).stream()
            .filter(first -> Double.parseDouble(first.substring(first.indexOf('=') + 1)) <= now)
            .toList();
    ScoredMember polled = new ScoredMember();
    assertThat(set.pollFirstIfDue(now, polled) ? List.of(polled.toString()) : List.of())
        .isEqualTo(due);
    reference.removeByRank(0, due.size());
  }

  private static double score(SplittableRandom random) {
    return random.nextBoolean()
        ? SCORES[random.nextInt(SCORES.length)]
        : random.nextInt(-50, 50) / 4.0;
  }

  private static double increment(SkipListSet set, String member, double delta) {
    try {
      return set.increment(member, delta);
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageContaining("NaN");
      return Double.NaN;
    }
  }

  static List<String> drain(Cursor cursor) {
    List<String> members = new ArrayList<>();
    while (cursor.next()) {
      members.add(cursor.current().toString());
    }
    return members;
  }
}
