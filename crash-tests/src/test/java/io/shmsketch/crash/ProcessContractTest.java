package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises of sharing, lock-freedom and durability, for every structure, with real JVMs. */
class ProcessContractTest {
  static List<String> workloads() {
    return FaultRun.workloadNames();
  }

  @ParameterizedTest
  @MethodSource("workloads")
  void killsAndStopsBlockNobodyAndLoseNothing(String workload) throws IOException {
    boolean onEngine = workload.equals("sorted-set") || workload.equals("stream-summary");
    try (FaultRun run = new FaultRun(List.of(workload), onEngine ? FaultRun.MAX_WORKERS : 3)) {
      assertThat(run.run(onEngine || workload.contains("churn") ? 24 : 10, 1).steps()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bloom", "counting-bloom", "count-min", "range-count", "hll"})
  void fourJvmsLeaveTheSameBytesAsOne(String workload) throws IOException {
    try (FaultRun shared = new FaultRun(List.of(workload), 4);
        FaultRun alone = new FaultRun(List.of(workload), 4)) {
      assertThat(Arrays.mismatch(shared.runUndisturbed(200_000), alone.runAlone(200_000)))
          .isEqualTo(-1);
    }
  }

  @Test
  void aShortSoakOverEveryStructureAtOnce() throws IOException {
    try (FaultRun run = new FaultRun(FaultRun.workloadNames(), 4)) {
      assertThat(run.run(12, 2).whileBusy()).isPositive();
    }
  }
}
