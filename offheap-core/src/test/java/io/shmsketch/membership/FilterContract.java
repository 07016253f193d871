package io.shmsketch.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeyBatch;
import io.shmsketch.SketchContract;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.Header;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Race;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every filter promises. */
abstract class FilterContract<T extends MembershipFilter> extends SketchContract<T> {
  @Override
  protected void update(T filter, long key) {
    if (filter instanceof DedupFilter dedup) {
      dedup.add(key);
    } else {
      ((RemovableFilter) filter).add(key);
    }
  }

  @Override
  protected void updateAll(T filter, long[] keys) {
    filter.addAll(keys);
  }

  @Override
  protected Object answer(T filter, long key) {
    return filter.mightContain(key);
  }

  /** Returns the share of {@code probes} keys, none ever added, that the filter reports. */
  static double measuredRate(MembershipFilter filter, int probes) {
    long positives = LongStream.rangeClosed(1, probes).filter(i -> filter.mightContain(-i)).count();
    return (double) positives / probes;
  }

  @Test
  void batchQueriesMatchSingleOnesAndAllocateNothing() {
    T filter = spec().allocateDirect();
    long[] keys = LongStream.range(0, 300).toArray();
    KeyBatch batch = new KeyBatch();
    Arrays.stream(keys).forEach(batch::add);
    filter.addAll(keys, 100, 150);
    boolean[] fromLongs = new boolean[300];
    boolean[] fromBatch = new boolean[300];
    long bytes =
        Allocations.of(
            () -> {
              filter.mightContainEach(keys, 0, 70, fromLongs);
              filter.mightContainEach(keys, 70, 230, fromLongs);
              filter.mightContainEach(batch, fromBatch);
            });
    assertThat(bytes).isZero();
    for (int i = 0; i < keys.length; i++) {
      assertThat(fromLongs[i]).isEqualTo(fromBatch[i]).isEqualTo(filter.mightContain(keys[i]));
      assertThat(fromLongs[i] || i < 100 || i >= 250).isTrue();
    }
  }

  /** Checks that a single writer gets the answers, and leaves the body, that a shared one does. */
  static void requireSameAlone(SketchSpec<? extends MembershipFilter> spec) {
    List<List<Object>> results = new ArrayList<>();
    for (MembershipFilter filter :
        List.of(spec.allocateDirect(), spec.singleWriter().allocateDirect())) {
      List<Object> result = new ArrayList<>();
      for (long step = 0; step < 600; step++) {
        long key = step % 400;
        if (filter instanceof DedupFilter dedup) {
          result.add(dedup.add(key));
        } else if (filter instanceof RemovableFilter removable) {
          removable.add(key);
          result.add(step % 3 == 0 && removable.remove(2 * key));
        }
      }
      byte[] bytes = filter.toByteArray();
      result.add(ByteBuffer.wrap(bytes).position(Header.BYTES));
      results.add(result);
    }
    assertThat(results.get(1)).isEqualTo(results.get(0));
  }

  /** Races threads through the same keys in step, and returns each key's number of winners. */
  static int[] winners(DedupFilter filter, int keys) {
    AtomicIntegerArray wins = new AtomicIntegerArray(keys);
    AtomicInteger current = new AtomicInteger();
    Race.run(
        3,
        thread -> {
          for (int key = current.get(); key < keys; key = current.get()) {
            if (filter.add(key)) {
              wins.incrementAndGet(key);
            }
            current.compareAndSet(key, key + 1);
          }
        });
    return IntStream.range(0, keys).map(wins::get).toArray();
  }
}
