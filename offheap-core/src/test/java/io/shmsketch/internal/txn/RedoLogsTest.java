package io.shmsketch.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.internal.memory.Memory;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Interleavings too narrow for signals to hit, played out step by step. */
class RedoLogsTest {
  private static final int BASE = 192;

  private final EngineLayout layout = new EngineLayout(BASE, 4);
  private final Memory memory = Memory.allocate(BASE + EngineLayout.bytes(4));
  private final RedoLogs logs = new RedoLogs(memory, layout);

  @Test
  void takingABusyLogFailsItsOwnersCommit() {
    long[] owners = LongStream.generate(logs::take).limit(EngineLayout.LOGS).toArray();
    long expectedByOwners = logs.finishPending();
    long taker = logs.take();
    assertThat(Arrays.stream(owners).filter(logs::owns)).hasSize(EngineLayout.LOGS - 1);
    assertThat(logs.owns(taker)).isTrue();
    // An owner stopped just before this CAS would otherwise commit the taker's half-written log.
    assertThat(memory.compareAndSet(layout.commit(), expectedByOwners, -1)).isFalse();
  }

  @Test
  void anOwnerThatLostItsLogWritesNothing() {
    long[] owners = LongStream.generate(logs::take).limit(EngineLayout.LOGS + 1).toArray();
    long loser = Arrays.stream(owners).filter(ticket -> !logs.owns(ticket)).findAny().orElseThrow();
    long commit = logs.finishPending();
    try (Transaction transaction = Transaction.borrow()) {
      transaction.begin(memory, layout, EngineLayout.sequenceOf(commit));
      transaction.set(3, 40);
      assertThat(logs.commit(loser, commit, transaction)).isFalse();
    }
    assertThat(IntStream.range(0, EngineLayout.LOGS))
        .allMatch(log -> memory.getVolatile(layout.entry(log, 0)) == 0);
  }

  @Test
  void aCommitLeftPendingIsReadThroughAndThenHelped() {
    memory.putVolatile(layout.log(2) + EngineLayout.LOG_COUNT, 1);
    memory.putVolatile(layout.entry(2, 0), 3);
    memory.putVolatile(layout.entry(2, 0) + Long.BYTES, 40);
    memory.putVolatile(layout.commit(), EngineLayout.commitWord(1, 2, true));
    Engine engine = new Engine(memory, layout, () -> {});
    Engine.Operation<String> read = (tx, unused, a, b) -> tx.get(3);
    assertThat(engine.read(read, "", 0, 0)).isEqualTo(40);
    assertThat(memory.getVolatile(layout.data(3))).isZero();
    assertThat(engine.update(read, "", 0, 0)).isEqualTo(40);
    assertThat((int) memory.getVolatile(layout.data(3))).isEqualTo(40);
  }
}
