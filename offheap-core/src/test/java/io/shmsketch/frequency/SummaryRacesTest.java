package io.shmsketch.frequency;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeyType;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.key.HashFunction;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.testkit.Race;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.api.Test;

/** Summaries so small that places change hands all the time, under readers and other writers. */
class SummaryRacesTest {
  private static final int HEAVY = 4;
  private static final int ADDS = 400_000;
  private static final int BUCKETS = 80;
  private static final KeyHasher HASHER = HashFunction.XXH3_64.hasher(0, KeyType.UNDECLARED, 8);

  private final AtomicLongArray begun = new AtomicLongArray(HEAVY);
  private final AtomicLongArray returned = new AtomicLongArray(HEAVY);

  /** Half the weight goes to a few heavy keys, and the rest to keys that never come again. */
  private void write(StreamSummary summary, int writer) {
    long rare = (1L + writer) << 40;
    for (int i = 0; i < ADDS; i++) {
      int key = i / 2 % HEAVY;
      int weight = i / 8 % 2 + 1;
      if (i % 2 == 0) {
        begun.addAndGet(key, weight);
        summary.add(key, weight);
        returned.addAndGet(key, weight);
      } else {
        // Many share a heavy key's bucket, so that readers walk over places that are being reused.
        do {
          rare++;
        } while (i % 6 == 1 && bucketOf(rare) != bucketOf(0));
        summary.add(rare, weight);
      }
    }
  }

  private static long bucketOf(long key) {
    return ((HASHER.hash(key) >>> 32) * BUCKETS) >>> 32;
  }

  private void read(StreamSummary summary, AtomicBoolean done) {
    for (int round = 0; !done.get(); round++) {
      int key = round % HEAVY;
      long least = returned.get(key);
      long estimate = summary.estimate(key);
      if (estimate < least || estimate > begun.get(key) + summary.errorBound()) {
        throw new AssertionError("an estimate of " + estimate + " after " + least);
      }
      if (round % 4096 == 0) {
        for (KeyCount entry : summary.top(10).entries()) {
          long listed = entry.keyAsLong();
          assertThat(entry.lowerBound())
              .isBetween(0L, listed < HEAVY ? begun.get((int) listed) : 2);
        }
      }
    }
  }

  private void race(SketchSpec<StreamSummary> spec, int writers) throws Exception {
    StreamSummary summary = spec.withSeed(0).allocateDirect();
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger running = new AtomicInteger(writers);
    Race.run(
        writers + 1,
        thread -> {
          if (thread == writers) {
            read(summary, done);
            return;
          }
          try {
            write(summary, thread);
          } finally {
            done.compareAndSet(false, running.decrementAndGet() == 0);
          }
        });
    summary.verify();
    assertThat(summary.total()).isEqualTo(3L * writers * ADDS / 2);
    assertThat(summary.errorBound()).isPositive().isLessThanOrEqualTo(summary.total() / 10);
    assertThat(summary.heavyHitters().entries())
        .hasSize(HEAVY)
        .allMatch(entry -> entry.count() >= returned.get((int) entry.keyAsLong()))
        .allMatch(entry -> entry.lowerBound() <= returned.get((int) entry.keyAsLong()));
  }

  @Test
  void writersThatCancelAndHelpEachOtherLoseNothing() throws Exception {
    race(StreamSummary.spec(10, 8), 3);
  }

  @Test
  void aReaderBesideASingleWriterSeesEveryAdd() throws Exception {
    race(StreamSummary.spec(10, 8).singleWriter(), 1);
  }
}
