package io.shmsketch.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.type.Header;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Interleavings too narrow for signals to hit, played out step by step. */
class RedoLogsTest {
  private final Memory memory = Memory.allocate(Header.BYTES + EngineLayout.bodyBytes(4));
  private final RedoLogs logs = new RedoLogs(memory, 4);

  @Test
  void takingABusyLogFailsItsOwnersCommit() {
    long[] owners = LongStream.generate(logs::claim).limit(EngineLayout.LOGS).toArray();
    long expectedByOwners = logs.settle();
    long taker = logs.claim();
    assertThat(Arrays.stream(owners).filter(logs::owns)).hasSize(EngineLayout.LOGS - 1);
    assertThat(logs.owns(taker)).isTrue();
    // An owner stopped just before this CAS would otherwise commit the taker's half-written log.
    assertThat(memory.compareAndSet(EngineLayout.COMMIT_OFFSET, expectedByOwners, -1)).isFalse();
  }

  @Test
  void anOwnerThatLostItsLogWritesNothing() {
    long[] owners = LongStream.generate(logs::claim).limit(EngineLayout.LOGS + 1).toArray();
    long loser = Arrays.stream(owners).filter(ticket -> !logs.owns(ticket)).findAny().orElseThrow();
    long commit = logs.settle();
    Transaction transaction = Transaction.local();
    transaction.begin(memory, 4, EngineLayout.sequenceOf(commit));
    transaction.set(3, 40);
    assertThat(logs.commit(loser, commit, transaction)).isFalse();
    assertThat(IntStream.range(0, EngineLayout.LOGS))
        .allMatch(log -> memory.getVolatile(EngineLayout.entry(log, 0)) == 0);
  }

  @Test
  void aCommitLeftPendingIsReadThroughAndThenHelped() {
    memory.putVolatile(EngineLayout.log(2) + EngineLayout.LOG_COUNT, 1);
    memory.putVolatile(EngineLayout.entry(2, 0), 3);
    memory.putVolatile(EngineLayout.entry(2, 0) + Long.BYTES, 40);
    memory.putVolatile(EngineLayout.COMMIT_OFFSET, EngineLayout.commitWord(1, 2, true));
    Engine engine = new Engine(memory, 4);
    Engine.Operation<String> read = (tx, unused, a, b) -> tx.get(3);
    assertThat(engine.read(read, "", 0, 0)).isEqualTo(40);
    assertThat(memory.getVolatile(EngineLayout.data(3))).isZero();
    assertThat(engine.update(read, "", 0, 0)).isEqualTo(40);
    assertThat((int) memory.getVolatile(EngineLayout.data(3))).isEqualTo(40);
  }
}
