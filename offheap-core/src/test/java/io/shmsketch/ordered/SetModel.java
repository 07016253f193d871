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
    boolean put(String member, double score, boolean replace) throws IOException;

    /** Returns NaN if the sum is refused. */
    double increment(String member, double delta) throws IOException;

    boolean remove(String member) throws IOException;

    double score(String member) throws IOException;

    long rank(String member) throws IOException;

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

  private SetModel() {}

  static void run(long seed, int steps, Reference reference) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    int suffixes = 1 + random.nextInt(60);
    SkipListSet set = SkipListSet.spec(PREFIXES.length * suffixes, 12).allocateDirect();
    Cursor cursor = set.cursor();
    for (int step = 0; step < steps; step++) {
      int suffix = random.nextInt(suffixes);
      String member = PREFIXES[random.nextInt(PREFIXES.length)] + (suffix == 0 ? "" : suffix);
      double score = score(random);
      double other = score(random);
      int from = random.nextInt(8 * suffixes);
      int to = random.nextInt(8 * suffixes);
      boolean down = random.nextBoolean();
      switch (random.nextInt(11)) {
        case 0, 1, 2 ->
            assertThat(set.put(member, score)).isEqualTo(reference.put(member, score, true));
        case 3 ->
            assertThat(set.putIfAbsent(member, score))
                .isEqualTo(reference.put(member, score, false));
        case 4 ->
            assertThat((Object) increment(set, member, score))
                .isEqualTo(reference.increment(member, score));
        case 5 -> assertThat(set.remove(member)).isEqualTo(reference.remove(member));
        case 6 -> assertThat((Object) set.score(member)).isEqualTo(reference.score(member));
        case 7 -> assertThat(set.rank(member)).isEqualTo(reference.rank(member));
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
