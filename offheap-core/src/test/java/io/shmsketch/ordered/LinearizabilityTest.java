package io.shmsketch.ordered;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.SketchFullException;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Records short concurrent histories, and searches for a sequential order that explains each. */
class LinearizabilityTest {
  private static final int THREADS = 3;
  private static final int CALLS = 4;
  private static final int HISTORIES = Effort.of(2000, 20_000);
  private static final int MAX_ROUNDS = 800_000 / HISTORIES;
  private static final int ENOUGH_OVERLAPS = HISTORIES / 20;
  private static final int MEMBERS = 4;
  private static final int CAPACITY = 3;
  private static final int KINDS = 16;
  private static final int FULL = -2;

  private record Call(int kind, int member, int score, long began, long ended, double result) {}

  @Test
  void everyHistoryHasASequentialExplanation() {
    // A scheduler may keep all the threads on one core for a while, and then no calls overlap.
    long overlaps = 0;
    for (int round = 0; round < MAX_ROUNDS && overlaps < ENOUGH_OVERLAPS; round++) {
      overlaps += checkHistories(round);
    }
    assertThat(overlaps).as("calls that overlapped another").isPositive();
  }

  /** Returns how many calls overlapped another. */
  private static long checkHistories(int round) {
    SkipListSet set = SkipListSet.spec(CAPACITY, 8).allocateDirect();
    Call[][][] histories = new Call[HISTORIES][THREADS][CALLS];
    AtomicLong clock = new AtomicLong();
    AtomicInteger arrivals = new AtomicInteger();
    Race.run(
        THREADS,
        thread -> {
          SplittableRandom random = new SplittableRandom((long) round * THREADS + thread);
          for (int history = 0; history < HISTORIES; history++) {
            meet(arrivals, 2 * history + 1);
            for (int i = 0; i < CALLS; i++) {
              int kind = random.nextInt(KINDS);
              int member = random.nextInt(MEMBERS);
              int score = random.nextInt(5);
              long began = clock.incrementAndGet();
              double result = run(set, kind, member, score);
              histories[history][thread][i] =
                  new Call(kind, member, score, began, clock.incrementAndGet(), result);
            }
            meet(arrivals, 2 * history + 2);
            if (thread == 0) {
              set.removeAll(LongStream.range(0, MEMBERS).toArray());
            }
          }
        });
    assertThat(Arrays.asList(histories))
        .allMatch(history -> explains(history, new int[THREADS], new TreeMap<>()));
    return Arrays.stream(histories)
        .flatMap(Arrays::stream)
        .flatMap(Arrays::stream)
        .filter(c -> c.ended > c.began + 1)
        .count();
  }

  @SuppressWarnings("ThreadPriorityCheck") // there may be more threads than cores
  private static void meet(AtomicInteger arrivals, int meeting) {
    arrivals.incrementAndGet();
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
    while (arrivals.get() < meeting * THREADS) {
      assertThat(System.nanoTime() - deadline).as("another thread failed").isNegative();
      Thread.yield();
    }
  }

  private static double run(SkipListSet set, int kind, int member, int score) {
    try {
      return runUnlessFull(set, kind, member, score);
    } catch (SketchFullException e) {
      return FULL;
    }
  }

  private static double runUnlessFull(SkipListSet set, int kind, int member, int score) {
    ScoredMember polled = new ScoredMember();
    return switch (kind) {
      case 0 -> set.put(member, score) ? 1 : 0;
      case 1 -> set.putIfAbsent(member, score) ? 1 : 0;
      case 2 -> set.increment(member, score);
      case 3 -> set.remove(member) ? 1 : 0;
      case 4 -> set.score(member);
      case 5 -> (double) set.rank(member);
      case 6 -> (double) set.count(1, score);
      case 7 -> set.pollFirst(polled) ? numberOf(polled) : -1;
      case 8 -> set.pollFirstIfDue(score, polled) ? numberOf(polled) : -1;
      case 9 -> set.put(member, score, PutRule.IF_GREATER) ? 1 : 0;
      case 10 -> set.put(member, score, PutRule.IF_LESS) ? 1 : 0;
      case 11 -> set.put(member, score, PutRule.IF_PRESENT) ? 1 : 0;
      case 12 -> set.put(member, score, PutRule.DROP_LOWEST) ? 1 : 0;
      case 13 -> (double) set.reverseRank(member);
      case 14 -> (double) set.removeByScore(1, score);
      default -> (double) set.removeByRank(member % 2, score);
    };
  }

  private static double numberOf(ScoredMember polled) {
    return polled.score() * 10 + (int) polled.memberAsLong();
  }

  private static double run(Map<Integer, Integer> model, Call call) {
    List<Integer> order = order(model);
    Integer old = model.get(call.member);
    if (old == null && model.size() == CAPACITY && Set.of(0, 1, 2, 9, 10).contains(call.kind)) {
      return FULL;
    }
    return switch (call.kind) {
      case 0 -> model.put(call.member, call.score) == null ? 1 : 0;
      case 1 -> model.putIfAbsent(call.member, call.score) == null ? 1 : 0;
      case 2 -> model.merge(call.member, call.score, Integer::sum);
      case 3 -> model.remove(call.member) != null ? 1 : 0;
      case 4 -> model.containsKey(call.member) ? model.get(call.member) : Double.NaN;
      case 5 -> order.indexOf(call.member);
      case 6 ->
          (double)
              model.values().stream().filter(score -> score >= 1 && score < call.score).count();
      case 7, 8 ->
          order.isEmpty() || (call.kind == 8 && model.get(order.get(0)) > call.score)
              ? -1
              : model.remove(order.get(0)) * 10 + order.get(0);
      case 9 -> putIf(old == null || call.score > old, model, call);
      case 10 -> putIf(old == null || call.score < old, model, call);
      case 11 -> putIf(old != null, model, call);
      case 12 -> {
        model.put(call.member, call.score);
        remove(model, order(model).stream().limit(Math.max(0, model.size() - CAPACITY)));
        yield model.containsKey(call.member) ? 1 : 0;
      }
      case 13 -> old == null ? -1 : order.size() - 1 - order.indexOf(call.member);
      case 14 ->
          remove(model, order.stream().filter(m -> model.get(m) >= 1 && model.get(m) < call.score));
      default -> remove(model, order.stream().limit(call.score).skip(call.member % 2));
    };
  }

  private static List<Integer> order(Map<Integer, Integer> model) {
    return model.keySet().stream().sorted(Comparator.comparing(model::get)).toList();
  }

  private static int putIf(boolean allowed, Map<Integer, Integer> model, Call call) {
    if (allowed) {
      model.put(call.member, call.score);
    }
    return allowed ? 1 : 0;
  }

  private static int remove(Map<Integer, Integer> model, Stream<Integer> members) {
    List<Integer> removed = members.toList();
    removed.forEach(model::remove);
    return removed.size();
  }

  /** Tries as the next call each thread's first one that began before any other had ended. */
  private static boolean explains(Call[][] history, int[] next, Map<Integer, Integer> model) {
    int[] waiting = IntStream.range(0, THREADS).filter(thread -> next[thread] < CALLS).toArray();
    for (int thread : waiting) {
      Call call = history[thread][next[thread]];
      Map<Integer, Integer> after = new TreeMap<>(model);
      int[] rest = next.clone();
      rest[thread]++;
      if (Arrays.stream(waiting).allMatch(other -> history[other][next[other]].ended > call.began)
          && Double.compare(run(after, call), call.result) == 0
          && explains(history, rest, after)) {
        return true;
      }
    }
    return waiting.length == 0;
  }
}
