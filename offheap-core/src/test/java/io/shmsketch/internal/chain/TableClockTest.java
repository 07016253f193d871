package io.shmsketch.internal.chain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.shmsketch.Health;
import io.shmsketch.internal.memory.Memory;
import java.nio.ByteBuffer;
import org.agrona.concurrent.EpochClock;
import org.junit.jupiter.api.Test;

class TableClockTest {
  private static final int BYTES = 512;

  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES);
  private final Memory memory = Memory.over(buffer, BYTES);
  private long systemTime = 1_000_000;
  private final EpochClock system = () -> systemTime;
  private final TableClock writer = new TableClock(memory, 0, system, system);
  private final TableClock reader =
      new TableClock(Memory.over(buffer.asReadOnlyBuffer(), BYTES), 0, system, system);

  @Test
  void aClockThatIsAheadIsRefusedAndChangesNothing() {
    assertThat(writer.now()).isEqualTo(systemTime);
    TableClock nanos = new TableClock(memory, 0, () -> systemTime * 1_000_000, system);
    assertThatIllegalStateException().isThrownBy(nanos::now).withMessageContaining("ahead of");
    assertThat(writer.stored()).isEqualTo(systemTime);
  }

  @Test
  void aClockThatIsBehindNeitherTurnsTimeBackNorShiftsIt() {
    assertThat(writer.now()).isEqualTo(1_000_000);
    TableClock replay = new TableClock(memory, 0, () -> 5, system);
    assertThat(replay.now()).isEqualTo(1_000_000);
    assertThat(replay.health().advice()).contains("correct the clock");
    systemTime++;
    assertThat(writer.now()).isEqualTo(1_000_001);
  }

  @Test
  void timeGoesOnAfterTheSystemClockStepsBack() {
    assertThat(writer.now()).isEqualTo(1_000_000);
    systemTime -= 60_000;
    assertThat(reader.health().status()).isEqualTo(Health.Status.WARNING);
    assertThat(writer.now()).isEqualTo(1_000_000);
    systemTime += 7;
    assertThat(reader.now()).isEqualTo(1_000_007);
    assertThat(writer.now()).isEqualTo(1_000_007);
    assertThat(reader.health()).isEqualTo(Health.OK);
  }
}
