package io.shmsketch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.frequency.WindowedCountMinSketch;
import io.shmsketch.internal.window.WindowClock;
import io.shmsketch.membership.WindowedBloomFilter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.CachedEpochClock;
import org.agrona.concurrent.EpochClock;
import org.agrona.concurrent.SystemEpochClock;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The behaviour in time that the windowed Bloom filter, Count-Min sketch and HyperLogLog share. */
class WindowTest {
  private static final Duration WINDOW = Duration.ofSeconds(1);
  private static final int SLICES = 4;
  private static final long SLICE = 250;
  private static final long LAP = SLICE * (SLICES + 1);
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final long START = 1_700_000_000_000L;

  private final CachedEpochClock clock = new CachedEpochClock();

  /** A windowed sketch, reduced to recording one key and asking whether it is there. */
  record Subject(Sketch sketch, Runnable record, BooleanSupplier holds) {}

  enum Kind {
    BLOOM(WindowedBloomFilter.spec(1000, 0.001, WINDOW, SLICES)),
    COUNT_MIN(WindowedCountMinSketch.spec(0.01, 0.01, WINDOW, SLICES)),
    HLL(WindowedHyperLogLog.spec(8, WINDOW, SLICES));

    @SuppressWarnings("ImmutableEnumChecker") // specs are immutable
    final SketchSpec<?> spec;

    Kind(SketchSpec<?> spec) {
      this.spec = spec;
    }
  }

  private static Subject subject(Sketch sketch, EpochClock clock) {
    if (sketch instanceof WindowedBloomFilter plain) {
      WindowedBloomFilter filter = plain.withClock(clock);
      return new Subject(filter, () -> filter.touch(1), () -> filter.mightContain(1));
    }
    if (sketch instanceof WindowedCountMinSketch plain) {
      WindowedCountMinSketch counts = plain.withClock(clock);
      return new Subject(counts, () -> counts.add(1), () -> counts.estimate(1) > 0);
    }
    WindowedHyperLogLog distinct = ((WindowedHyperLogLog) sketch).withClock(clock);
    return new Subject(distinct, () -> distinct.add(1), () -> distinct.estimate() > 0);
  }

  private Subject recordedAt(Kind kind, long time) {
    Subject subject = subject(kind.spec.allocateDirect(), clock);
    clock.update(time);
    subject.record.run();
    return subject;
  }

  /** Moves a sketch's time, by an update that adds nothing. */
  private void advanceTo(Subject subject, long time) {
    clock.update(time);
    ((Mergeable) subject.sketch).merge(subject.sketch.spec().allocateDirect());
  }

  private boolean holdsAt(Subject subject, long time) {
    clock.update(time);
    return subject.holds.getAsBoolean();
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void aKeyLastsTheWholeWindowAndIsGoneOneSliceLater(Kind kind) {
    for (long origin : new long[] {0, START}) {
      for (long time = origin; time < origin + 2 * LAP; time += 83) {
        Subject subject = recordedAt(kind, time);
        for (long age = 0; age <= WINDOW.toMillis(); age += 50) {
          assertThat(holdsAt(subject, time + age)).isTrue();
        }
        assertThat(holdsAt(subject, time + WINDOW.toMillis() + SLICE)).isFalse();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void noIdleSpellRevivesExpiredData(Kind kind) throws IOException {
    for (int bits = 0; LAP << bits < START; bits++) {
      Subject restarted =
          subject(
              Sketch.fromBytes(recordedAt(kind, LAP).sketch.toByteArray(), Sketch.class), clock);
      assertThat(holdsAt(restarted, LAP + 1)).isTrue();
      assertThat(holdsAt(restarted, LAP + (LAP << bits))).isFalse();
    }
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void aClockAheadOfTheSystemsIsRefusedAndChangesNothing(Kind kind) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) kind.spec.sizeInBytes());
    Subject writer = subject(kind.spec.format(buffer), clock);
    Subject reader = subject(kind.spec.attach(buffer.asReadOnlyBuffer()), clock);
    clock.update(START);
    writer.record.run();
    byte[] before = writer.sketch.toByteArray();
    long now = System.currentTimeMillis();
    for (long wrong : new long[] {now + DAY, now * 1000, now * 1_000_000, Long.MAX_VALUE}) {
      clock.update(wrong);
      for (ThrowingCallable call :
          List.<ThrowingCallable>of(
              writer.record::run,
              () -> ((KeySink) writer.sketch).addAll(new long[] {2, 3}),
              () -> holdsAt(writer, wrong),
              () -> holdsAt(reader, wrong),
              writer.sketch::statistics)) {
        assertThatThrownBy(call)
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContainingAll("ahead of the system clock", "not milliseconds");
      }
      assertThat(writer.sketch.toByteArray()).isEqualTo(before);
      assertThat(holdsAt(writer, START)).isTrue();
      assertThat(holdsAt(reader, START)).isTrue();
    }
  }

  /** A step back of the system clock leaves the same bytes as a wrong clock did in release 1. */
  @Tag("slow")
  @Test
  void aWindowThatWasPushedIntoTheFutureRollsAgain() throws IOException, InterruptedException {
    long now = System.currentTimeMillis();
    List<Subject> waiting = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (long lap : new long[] {(now + DAY) / LAP, (1L << 31) - 1, (1L << 32) - 1000}) {
        ByteBuffer buffer = ByteBuffer.allocateDirect((int) kind.spec.sizeInBytes());
        Subject writer = subject(kind.spec.format(buffer), SystemEpochClock.INSTANCE);
        int epochOffset = buffer.capacity() - WindowClock.BYTES;
        buffer.order(ByteOrder.LITTLE_ENDIAN).putLong(epochOffset, lap << 8);
        assertThat(writer.sketch.health().advice()).contains("the next update");
        subject(writer.sketch, () -> START).record.run();
        assertThat(subject(writer.sketch, () -> START).holds.getAsBoolean()).isTrue();
        assertThat(writer.sketch.health()).isEqualTo(Health.OK);

        waiting.add(
            subject(kind.spec.attach(buffer.asReadOnlyBuffer()), SystemEpochClock.INSTANCE));
        waiting.add(writer);
      }
    }
    for (int poll = 0; poll < 600 && !waiting.isEmpty(); poll++) {
      Thread.sleep(50);
      waiting.removeIf(subject -> !subject.holds.getAsBoolean());
    }
    assertThat(waiting).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void anOwnClockThatGoesBackStopsTheWindowAndIsReported(Kind kind) {
    Subject subject = recordedAt(kind, START);
    advanceTo(subject, START + 60_000);
    assertThat(holdsAt(subject, START)).isFalse();
    assertThat(subject.sketch.health().status()).isEqualTo(Health.Status.FAILING);
    assertThat(subject.sketch.health().advice()).contains("correct the clock");
    subject.record.run();
    assertThat(holdsAt(subject, START + 60_000 + WINDOW.toMillis())).isTrue();
    assertThat(subject.sketch.health()).isEqualTo(Health.OK);
    assertThat(holdsAt(subject, START + 60_000 + LAP)).isFalse();
  }

  @ParameterizedTest
  @EnumSource(Kind.class)
  void aReadOnlyHandleExpiresDataByItself(Kind kind) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect((int) kind.spec.sizeInBytes());
    subject(kind.spec.format(buffer), () -> START).record.run();
    Subject reader = subject(kind.spec.attach(buffer.asReadOnlyBuffer()), clock);
    assertThat(holdsAt(reader, START)).isTrue();
    assertThat(holdsAt(reader, START + LAP)).isFalse();
  }

  /**
   * The clock is read just after the epoch, so a clock that runs other code stands for a stop
   * there.
   */
  @ParameterizedTest
  @EnumSource(Kind.class)
  void aWriterStoppedAcrossRotationsLosesNothing(Kind kind) {
    for (long stop = SLICE; stop <= 3 * LAP; stop += SLICE) {
      Sketch sketch = kind.spec.allocateDirect();
      long later = START + stop;
      Subject other = subject(sketch, clock);
      advanceTo(other, START);
      AtomicBoolean stopped = new AtomicBoolean();
      EpochClock stopping =
          () -> {
            if (stopped.getAndSet(true)) {
              return later;
            }
            advanceTo(other, later);
            return START;
          };
      subject(sketch, stopping).record.run();
      assertThat(holdsAt(other, later)).as("stopped for %d ms", stop).isTrue();
    }
  }

  @Test
  void aWrongWindowIsNamed() {
    assertThatThrownBy(() -> WindowedHyperLogLog.spec(8, Duration.ofMillis(999), 2))
        .hasMessageContaining("1 second");
    assertThatThrownBy(() -> WindowedHyperLogLog.spec(8, WINDOW, 64))
        .hasMessageContaining("slices");
  }
}
