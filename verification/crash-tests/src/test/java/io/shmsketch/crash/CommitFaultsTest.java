package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.testkit.Effort;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Commits and resumes in real JVMs that are stopped and killed. */
class CommitFaultsTest {
  @Test
  void everyFaultResumesAtACommit() throws IOException {
    try (CommitRun run = new CommitRun(1)) {
      assertThat(run.run(Effort.of(4, 12))).isPositive();
    }
  }
}
