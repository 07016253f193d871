package io.shmsketch.internal.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.shmsketch.Health;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.window.SharedClock.Alignment;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;

/** Time in milliseconds, under a system clock that the test controls. */
class SharedClockTest {
  private static final long START = 1_700_000_000_000L;
  private static final long HOUR = 3_600_000;

  private long systemTime = START;
  private int systemReadings;
  private final EpochClock system =
      () -> {
        systemReadings++;
        return systemTime;
      };
  private final SharedClock time = onSystemTime();

  private SharedClock onSystemTime() {
    return new SharedClock(Memory.allocate(SharedClock.BYTES), 0, 1, 100, system, null);
  }

  private static SharedClock onEventTime() {
    return new SharedClock(Memory.allocate(SharedClock.BYTES), 0, true);
  }

  @Test
  void aQuerySeesTheClockAndRecordsNothing() {
    EpochClock replay = () -> START - 2 * HOUR;
    time.forUpdate(replay);
    assertThat(time.forQuery(system)).isEqualTo(START);
    assertThat(time.health(system)).isEqualTo(Health.OK);
    assertThat(time.forQuery(replay)).isEqualTo(time.recorded()).isEqualTo(START - 2 * HOUR);
  }

  @Test
  void aCachedClockCostsOneReadingOfTheSystemsInEachTick() {
    for (int i = 0; i < 100; i++) {
      assertThat(time.forQuery(() -> START)).isEqualTo(START);
    }
    for (int i = 0; i < 100; i++) {
      assertThat(time.forUpdate(() -> START)).isEqualTo(START);
    }
    assertThat(systemReadings).isEqualTo(2);
  }

  @Test
  void aClockThatIsAheadIsRefusedAndChangesNothing() {
    time.forUpdate(system);
    for (long wrong : new long[] {START + 101, START * 1000, Long.MAX_VALUE}) {
      assertThatIllegalStateException().isThrownBy(() -> time.forUpdate(() -> wrong));
      assertThatIllegalStateException().isThrownBy(() -> time.forQuery(() -> wrong));
    }
    assertThat(time.recorded()).isEqualTo(START);
  }

  @Test
  void aClockThatIsBehindNeitherTurnsTimeBackNorShiftsIt() {
    time.forUpdate(system);
    assertThat(time.forUpdate(() -> Long.MIN_VALUE)).isEqualTo(START);
    assertThat(time.health(() -> 5).advice()).contains("correct the clock");
    systemTime++;
    assertThat(time.forUpdate(system)).isEqualTo(START + 1);
  }

  @Test
  void timeGoesOnAfterEachStepBackEvenOnACachedClockThatMissedIt() {
    for (int step = 0; step < 3; step++) {
      long before = time.forUpdate(system);
      long stale = systemTime;
      systemTime -= HOUR;
      assertThat(time.forUpdate(system)).isEqualTo(before);
      systemTime += 7;
      assertThat(time.forQuery(() -> stale)).isEqualTo(before + 7);
      assertThat(time.forUpdate(() -> stale)).isEqualTo(before + 7);
    }
    Memory copy = Memory.allocate(SharedClock.BYTES);
    time.copyTo(copy, 0);
    systemTime++;
    assertThat(new SharedClock(copy, 0, 1, 100, system, null).forQuery(system))
        .isEqualTo(START + 22);
  }

  @Test
  void eventTimeMayRunAheadButMustBeMilliseconds() {
    SharedClock events = onEventTime();
    long future = System.currentTimeMillis() + 1000 * HOUR;
    assertThat(events.forUpdate(() -> future)).isEqualTo(future);
    assertThat(events.forQuery(() -> future + HOUR)).isEqualTo(future + HOUR);
    assertThatIllegalStateException()
        .isThrownBy(() -> events.forUpdate(() -> START * 1000))
        .withMessageContaining("not milliseconds");
    assertThat(events.forUpdate(SharedClock.NONE)).isEqualTo(future);
    assertThat(events.forQuery(SharedClock.NONE)).isEqualTo(future);
    assertThat(events.health(SharedClock.NONE)).isEqualTo(Health.OK);
  }

  @Test
  void aMergeKeepsAgesOnTheSystemClockAndDatesOnEventTime() {
    SharedClock fromAFastMachine = onSystemTime();
    systemTime += HOUR;
    fromAFastMachine.forUpdate(system);
    systemTime -= HOUR;
    assertThat(time.align(system, fromAFastMachine, system))
        .isEqualTo(new Alignment(START, START + HOUR, -HOUR));

    SharedClock source = onEventTime();
    SharedClock target = onEventTime();
    source.forUpdate(() -> 5000);
    Alignment plan = target.align(SharedClock.NONE, source, SharedClock.NONE);
    assertThat(plan).isEqualTo(new Alignment(5000, 5000, 0));
    assertThat(target.recorded()).isZero();
    assertThat(target.forMerge(SharedClock.NONE, plan)).isEqualTo(5000);
    assertThat(time.align(system, source, SharedClock.NONE))
        .isEqualTo(new Alignment(START, 5000, 0));
  }
}
