package io.shmsketch.benchmarks.suites;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.benchmarks.timing.Case;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SuitesTest {
  private final List<String> names = Suites.cases().stream().map(Case::name).toList();

  @Test
  void noTwoCasesShareAName() {
    assertThat(names).contains("Bloom add, in cache").doesNotHaveDuplicates();
  }

  @Test
  void everyGoalNamesCasesThatExist() {
    assertThat(Suites.goals().stream().flatMap(goal -> Stream.of(goal.ours(), goal.peer())))
        .isNotEmpty()
        .isSubsetOf(names);
  }
}
