package io.shmsketch.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shmsketch.Health;
import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.memory.Memory;
import java.nio.ByteBuffer;
import org.agrona.concurrent.CachedEpochClock;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Shared time under a system clock that the test controls. */
class WindowClockTest {
  private static final long SLICE = 100;
  private static final long FIRST = 1_000_000;
  private static final long DAY = 86_400_000;

  private final ByteBuffer buffer = ByteBuffer.allocateDirect(WindowClock.BYTES);
  private final CachedEpochClock system = new CachedEpochClock();
  private final WindowClock writer = on(buffer, system, system);
  private final WindowClock reader = on(buffer.asReadOnlyBuffer(), system, system);

  private static WindowClock on(ByteBuffer buffer, EpochClock clock, EpochClock system) {
    return new WindowClock(
        Memory.over(buffer, WindowClock.BYTES), 0, 5, SLICE, clock, system, Integer.SIZE, null);
  }

  /** Returns the slices since the start of the test, by an update unless the clock is read-only. */
  private static long slice(WindowClock clock) {
    return clock.sliceOf(clock.memory.isReadOnly() ? clock.forQuery() : clock.forUpdate()) - FIRST;
  }

  @BeforeEach
  void start() {
    system.update(FIRST * SLICE);
    assertThat(slice(writer)).isZero();
  }

  @Test
  void timeGoesOnAfterEachStepBack() {
    WindowClock other = on(buffer, () -> system.time() + 1, system);
    long expected = 0;
    for (long step : new long[] {DAY, 2 * SLICE, 1234}) {
      system.advance(-step);
      for (int i = 0; i < 12; i++) {
        assertThat(slice(writer))
            .isEqualTo(slice(other))
            .isEqualTo(slice(reader))
            .isEqualTo(expected);
        system.advance(SLICE - 2);
        assertThat(slice(other)).isEqualTo(expected);
        system.advance(2);
        assertThat(slice(other)).isEqualTo(++expected);
      }
    }
  }

  @Test
  void aClockMayBeOneSliceAheadAndThatNeverAddsUp() {
    WindowClock fast = on(buffer, () -> system.time() + SLICE, system);
    WindowClock tooFast = on(buffer, () -> system.time() + 2 * SLICE, system);
    for (int i = 0; i < 100; i++, system.advance(SLICE)) {
      assertThatThrownBy(tooFast::forUpdate).hasMessageContaining("200 ms ahead");
      assertThat(slice(fast)).isEqualTo(slice(writer)).isEqualTo(i + 1);
    }
  }

  @Test
  void aReplayThatIsBehindDoesNotShiftTime() {
    assertThat(slice(on(buffer, () -> 5, system))).isZero();
    system.advance(SLICE);
    assertThat(slice(writer)).isOne();
  }

  @Test
  void aCachedClockThatMissedTheStepExpiresNothing() {
    WindowClock stale = on(buffer, () -> FIRST * SLICE, system);
    system.advance(-DAY);
    assertThat(slice(writer)).isEqualTo(slice(stale)).isZero();
  }

  @Test
  void aPauseAfterReadingTheSystemClockIsNotTakenForAStepBack() {
    system.advance(SLICE);
    EpochClock pausing =
        () -> {
          long before = system.time();
          system.update((FIRST + 50) * SLICE);
          writer.forUpdate();
          return before;
        };
    assertThat(slice(on(buffer, system, pausing))).isEqualTo(slice(writer)).isEqualTo(50);
  }

  @Test
  void afterAStepBackQueriesExpireNothingUntilAnUpdate() {
    system.advance(-DAY);
    for (int i = 0; i < 12; i++, system.advance(SLICE)) {
      assertThat(slice(reader)).isZero();
    }
    assertThat(reader.health().advice()).contains("the next update");
    assertThat(slice(writer)).isZero();
    system.advance(SLICE);
    assertThat(slice(reader)).isOne();
    assertThat(reader.health()).isEqualTo(Health.OK);
  }

  @Test
  void aReaderThatWasAloneBeforeAStepBackStillSeesLaterWriters() {
    system.advance(2 * DAY);
    assertThat(slice(reader)).isEqualTo(2 * DAY / SLICE);
    system.advance(-DAY);
    assertThat(slice(writer)).isEqualTo(slice(reader)).isEqualTo(DAY / SLICE);
  }

  @Test
  void anImpossibleShiftIsDamage() {
    buffer.putLong(Long.BYTES, Long.MIN_VALUE + 255);
    assertThatThrownBy(writer::forUpdate).isInstanceOf(SketchDamagedException.class);
  }
}
