package io.shmsketch.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path directory;

  @Test
  void everyJmhTargetNamesCasesThatExist() {
    Set<String> cases = Case.all().stream().map(Case::name).collect(Collectors.toSet());
    assertThat(Target.all().stream().flatMap(target -> Stream.of(target.ours(), target.peer())))
        .filteredOn(name -> !name.matches(Target.COMMAND + ".*|.*process.*|.*DataSketches|.*Redis"))
        .isSubsetOf(cases);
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
    new Report(directory).publish(directory);
    assertThat(Files.readString(page))
        .startsWith("Method")
        .contains(
            "| hash4j | 2 | 3 | 6 |",
            "| DataSketches | 2 | **1.5** | 3 |",
            "## Sizes",
            "| hll | 1,230 |")
        .doesNotContain("stale");
  }
}
