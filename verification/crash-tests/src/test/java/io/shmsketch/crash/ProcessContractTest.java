package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.testkit.Effort;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promises of sharing, lock-freedom and durability, for every structure, with real JVMs. */
class ProcessContractTest {
  /** Starting JVMs is most of the cost, so workloads share them. CI also runs each one alone. */
  private static final int WORKLOADS_PER_RUN = Integer.getInteger("workloadsPerRun", 4);

  /** These writers finish each other's commits, so they get the most workers. */
  private static final List<String> CROWDED = List.of("sorted-set", "stream-summary");

  static List<List<String>> workloads() {
    List<List<String>> runs = new ArrayList<>(CROWDED.stream().map(List::of).toList());
    List<String> rest =
        FaultRun.workloadNames().stream().filter(name -> !CROWDED.contains(name)).toList();
    for (int from = 0; from < rest.size(); from += WORKLOADS_PER_RUN) {
      runs.add(rest.subList(from, Math.min(from + WORKLOADS_PER_RUN, rest.size())));
    }
    return runs;
  }

  @ParameterizedTest
  @MethodSource("workloads")
  @Tag("slow")
  void killsAndStopsBlockNobodyAndLoseNothing(List<String> names) throws IOException {
    boolean crowded = CROWDED.contains(names.get(0));
    boolean churns = names.stream().anyMatch(name -> name.contains("churn"));
    try (FaultRun run = new FaultRun(names, crowded ? FaultRun.MAX_WORKERS : 3)) {
      assertThat(run.run(crowded || churns ? 24 : 10, 1).steps()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"bloom", "counting-bloom", "count-min", "range-count", "hll"})
  @Tag("slow")
  void fourJvmsLeaveTheSameBytesAsOne(String workload) throws IOException {
    try (FaultRun shared = new FaultRun(List.of(workload), 4);
        FaultRun alone = new FaultRun(List.of(workload), 4)) {
      assertThat(Arrays.mismatch(shared.runUndisturbed(200_000), alone.runAlone(200_000)))
          .isEqualTo(-1);
    }
  }

  @Test
  void killedSingleWritersLoseNothingAndEachSuccessorOpensAtOnce() throws IOException {
    try (FaultRun run = FaultRun.ofSingleWriter(FaultRun.workloadNames())) {
      assertThat(run.run(Effort.of(2, 6), 1).reads()).isPositive();
    }
  }

  @Test
  void aShortSoakOverEveryStructureAtOnce() throws IOException {
    try (FaultRun run = new FaultRun(FaultRun.workloadNames(), 4)) {
      assertThat(run.run(Effort.of(8, 12), 2).whileBusy()).isPositive();
    }
  }
}
