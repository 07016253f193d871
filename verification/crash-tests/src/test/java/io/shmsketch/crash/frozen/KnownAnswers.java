package io.shmsketch.crash.frozen;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.crash.Samples;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.ExactTable;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.exact.StoredKey;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.ordered.Cursor;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.quantile.DistributionSketch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Compares all that a sketch can tell with what follows from the {@link History} alone.
 *
 * @param held the keys that have been added, and have neither expired nor been removed
 */
record KnownAnswers(Sketch sketch, List<Integer> held, long now) {
  /** Lookups go on past the keys that were added. */
  private static final int ASKED = 2 * History.KEYS;

  /** Checks, at some time, a sketch that has had the updates of the keys below {@code keys}. */
  static void check(Sketch sketch, int keys, long now) {
    boolean forgets = forgets(sketch);
    List<Integer> held =
        IntStream.range(0, keys)
            .filter(key -> !(forgets && now - History.timeOf(key) > History.WINDOW.toMillis()))
            .filter(key -> !(History.isRemoved(key) && History.canRemove(sketch)))
            .boxed()
            .toList();
    new KnownAnswers(Samples.onClock(sketch, () -> now), held, now).check();
  }

  private static boolean forgets(Sketch sketch) {
    return (sketch instanceof SketchMap<?> map ? map.innerSpec() : sketch.spec())
        .parameters().entrySet().stream()
            .anyMatch(
                parameter ->
                    parameter.getKey().matches("(window|ttl).*")
                        && parameter.getValue().longValue() > 0);
  }

  private void check() {
    if (sketch instanceof MembershipFilter filter) {
      assertLookups(filter::mightContain, key -> true, false);
    } else if (sketch instanceof FrequencySketch counts) {
      checkCounts(counts);
    } else if (sketch instanceof DistinctCounter distinct) {
      checkRegisters(distinct);
    } else if (sketch instanceof ThetaSketch theta) {
      ThetaSketch twin = ThetaSketch.spec(ASKED).allocateDirect();
      held.forEach(key -> twin.add(History.bytesOf(sketch, key)));
      assertThat(theta.toDataSketchesBytes()).isEqualTo(twin.toDataSketchesBytes());
      assertThat(theta.estimate()).isEqualTo(held.size());
    } else if (sketch instanceof SkipListSet set) {
      checkOrder(set);
    } else if (sketch instanceof ExactTable table) {
      checkTable(table);
    } else if (sketch instanceof DistributionSketch values) {
      checkValues(values);
    } else {
      checkMap((SketchMap<?>) sketch);
    }
  }

  private void checkCounts(FrequencySketch counts) {
    assertLookups(counts::estimate, History::weightOf, 0L);
    assertThat(counts.total()).isEqualTo(weightBelow(ASKED));
    if (counts instanceof TopKeysSketch top) {
      assertThat(top.top(ASKED).entries().stream().map(entry -> StoredKey.of(entry.key())))
          .containsExactlyInAnyOrderElementsOf(stored(held));
      assertThat(top.heavyHitters().complete()).isTrue();
    } else if (counts instanceof RangeCounter ranges) {
      for (int key = 0; key < ASKED; key++) {
        assertThat(ranges.rank(key)).isEqualTo(weightBelow(key));
      }
    }
  }

  private long weightBelow(int end) {
    return held.stream().filter(key -> key < end).mapToLong(History::weightOf).sum();
  }

  /** A distinct counter has no lookups, so it is compared with a new one of the same keys. */
  private void checkRegisters(DistinctCounter distinct) {
    int precision = distinct.spec().parameters().get("precision").intValue();
    HyperLogLog twin =
        sketch.spec().equals(HyperLogLog.dataSketchesSpec(precision))
            ? HyperLogLog.dataSketchesSpec(precision).allocateDirect()
            : HyperLogLog.spec(precision).withSeed(sketch.spec().seed()).allocateDirect();
    held.forEach(key -> twin.add(History.bytesOf(sketch, key)));
    assertThat(HyperLogLog.unionOf(List.of(distinct)).toByteArray()).isEqualTo(twin.toByteArray());
    assertThat(distinct.estimate()).isCloseTo(held.size(), withinPercentage(15));
  }

  private void checkOrder(SkipListSet set) {
    List<Integer> ordered = held.stream().sorted(Comparator.comparing(History::valueOf)).toList();
    assertLookups(set::score, key -> (double) History.valueOf(key), Double.NaN);
    assertLookups(set::rank, key -> (long) ordered.indexOf(key), -1L);
    List<StoredKey> members = new ArrayList<>();
    for (Cursor cursor = set.cursor().byRank(0, ASKED); cursor.next(); ) {
      members.add(StoredKey.of(Arrays.copyOf(cursor.current().array(), cursor.current().length())));
    }
    assertThat(members).isEqualTo(stored(ordered));
  }

  private void checkTable(ExactTable table) {
    assertThat(table.size()).isEqualTo(held.size());
    List<StoredKey> listed = new ArrayList<>();
    if (table instanceof RateLimiter limiter) {
      assertLookups(
          key -> limiter.millisToWait(key, History.BURST),
          key -> History.timeOf(key) + History.weightOf(key) * History.PERIOD.toMillis() - now,
          0L);
      return;
    } else if (table instanceof ExactSet set) {
      assertLookups(set::contains, key -> true, false);
      set.forEach(listed::add);
    } else if (table instanceof CounterMap counters) {
      assertLookups(counters::get, key -> History.valueOf(key) + 1, 0L);
      counters.forEach((key, count) -> listed.add(key));
    } else if (table instanceof ExactMap map) {
      assertLookups(map::get, History::contentOf, null);
      assertLookups(
          map::millisToLive,
          key -> History.timeOf(key) + History.PERIOD.toMillis() - now,
          ExactMap.ABSENT);
      map.forEach((key, value) -> listed.add(key));
    }
    assertThat(listed).containsExactlyInAnyOrderElementsOf(stored(held));
  }

  private void checkValues(DistributionSketch values) {
    List<Double> exact = new ArrayList<>();
    for (int key : held) {
      exact.addAll(Collections.nCopies((int) History.weightOf(key), (double) History.valueOf(key)));
    }
    Collections.sort(exact);
    assertThat(
            values.distribution().buckets().stream()
                .flatMap(
                    bucket -> Collections.nCopies((int) bucket.count(), bucket.value()).stream()))
        .zipSatisfy(
            exact,
            (found, truth) ->
                assertThat(found).isCloseTo(truth, withinPercentage(100 * values.error())));
  }

  private void checkMap(SketchMap<?> map) {
    List<Integer> groups = IntStream.range(0, History.GROUPS).boxed().toList();
    List<StoredKey> listed = new ArrayList<>();
    map.forEach((key, inner) -> listed.add(key));
    assertThat(listed).containsExactlyInAnyOrderElementsOf(stored(groups));
    for (int group : groups) {
      List<Integer> own = held.stream().filter(key -> key % History.GROUPS == group).toList();
      new KnownAnswers(map.get(History.bytesOf(map, group)), own, now).check();
    }
  }

  private <T> void assertLookups(Function<byte[], T> lookup, IntFunction<T> ifHeld, T ifAbsent) {
    for (int key = 0; key < ASKED; key++) {
      assertThat(lookup.apply(History.bytesOf(sketch, key)))
          .as("key %d", key)
          .isEqualTo(held.contains(key) ? ifHeld.apply(key) : ifAbsent);
    }
  }

  private List<StoredKey> stored(List<Integer> keys) {
    return keys.stream().map(key -> StoredKey.of(History.bytesOf(sketch, key))).toList();
  }
}
