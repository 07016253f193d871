package io.shmsketch.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path directory;

  private static final List<Goal> GOALS =
      List.of(
          new Goal("HyperLogLog add", "HyperLogLog add: hash4j", 2),
          new Goal("HyperLogLog add", "HyperLogLog add: DataSketches", 2));

  @Test
  void aPartialRunJudgesOnlyTheGoalsThatItMeasured() {
    List<Result> results =
        List.of(
            new Result("HyperLogLog add", 4, ""), new Result("HyperLogLog add: hash4j", 12, ""));
    assertThat(Report.verdicts(results, GOALS))
        .containsExactly("HyperLogLog add: 3 times as fast as hash4j (goal 2)");
  }

  @Test
  void aMissedGoalIsMarked() throws IOException {
    Result.save(
        Result.file(directory, 17),
        List.of(
            new Result("HyperLogLog add", 4, ""),
            new Result("HyperLogLog add: floor", 2, ""),
            Result.inTable("Sizes", "hll", "large", 1234),
            new Result("HyperLogLog add: hash4j", 12, ""),
            new Result("HyperLogLog add: DataSketches", 6, "")));
    Path page =
        Files.writeString(
            directory.resolve("benchmarks.md"),
            "Method\n<!-- Everything below is written by benchmarks/run. -->\nstale");
    new Report(directory, GOALS).publish(directory);
    assertThat(Files.readString(page))
        .startsWith("Method")
        .contains(
            "| hash4j | 2 | 3 |", "| DataSketches | 2 | **1.5** |", "## Sizes", "| hll | 1,230 |")
        .doesNotContain("stale");
  }
}
