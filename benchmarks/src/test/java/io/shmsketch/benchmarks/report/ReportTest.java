package io.shmsketch.benchmarks.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final String BEGIN = "<!-- benchmarks/run report writes from here -->\n";
  private static final String END = "<!-- to here. -->\n";

  @TempDir Path docs;

  @Test
  void aPartialRunJudgesOnlyTheGoalsThatItMeasuredByTheirLatestResults() {
    List<Goal> goals = List.of(new Goal("Add", "Add: hash4j", 2), new Goal("Add", "Add: Spark", 2));
    List<Result> results =
        List.of(
            new Result("Add", 40, ""), new Result("Add: hash4j", 12, ""), new Result("Add", 4, ""));

    assertThat(new Report(results, goals).verdicts())
        .containsExactly("Add: 3 against hash4j (target 2)");
  }

  @Test
  void aRowShowsBothTimesWithSpaceAndAccuracyAndOnlyTheFullResultsItsTarget() throws IOException {
    String page =
        publish(
            List.of(
                new Result("Bloom batch add, single writer", 4, "", 0, 2000, "1% wrong"),
                new Result("Bloom batch add", 9, ""),
                new Result("Bloom add: Spark", 6, "", 0, 3000, "2% wrong")),
            new Goal("Bloom batch add, single writer", "Bloom add: Spark", 2));

    assertThat(page)
        .startsWith("Before\n")
        .endsWith("After\n")
        .doesNotContain("stale")
        .doesNotContain("arget")
        .contains(
            "| 4 ns | 9 ns | Spark, single calls | 6 ns | 1.5 |  | 2 / 3 kB | 1% / 2% wrong |");
    assertThat(fullResults()).contains("0 met, 1 missed.", "| **1.5** | 2 |");
  }

  @Test
  void aGoalOfSpaceComparesBytes() throws IOException {
    String page =
        publish(
            List.of(
                new Result("Window", 90, "", 0, 2000, ""), new Result("Plain", 9, "", 0, 1000, "")),
            new Goal("Window", "Plain", 0.25, true));

    assertThat(page).contains("| **0.5** |");
    assertThat(fullResults()).contains("1 met, 0 missed.", "| 0.5 | 0.25 |");
  }

  @Test
  void thePageShowsTheTypeThatScalesWorstAndTheFullResultsShowAll() throws IOException {
    String page =
        publish(
            List.of(
                Result.inTable("Scaling", "bloom", "one", 20),
                    Result.inTable("Scaling", "bloom", "two", 10),
                Result.inTable("Scaling", "cuckoo", "one", 12),
                    Result.inTable("Scaling", "cuckoo", "two", 10)),
            scaling("bloom"),
            scaling("cuckoo"));

    assertThat(page).contains("| cuckoo, two |", "| 1.2 |").doesNotContain("bloom");
    assertThat(fullResults()).contains("| bloom, two |", "| cuckoo | 12 | 10 |");
  }

  @Test
  void onlyWhatGrowsMoreThanAllowedIsListed() throws IOException {
    publish(
        List.of(
            Result.inTable(Report.GROWTH_TABLE, "open", Report.GROWTH, 700),
            Result.inTable(Report.GROWTH_TABLE, "open", Report.ALLOWED, 30),
            Result.inTable(Report.GROWTH_TABLE, "merge", Report.GROWTH, 700),
            Result.inTable(Report.GROWTH_TABLE, "merge", Report.ALLOWED, 4000)));

    assertThat(fullResults()).contains("| open | 700 | 30 |").doesNotContain("merge");
  }

  private static Goal scaling(String type) {
    return new Goal(Result.name("Scaling", type, "two"), Result.name("Scaling", type, "one"), 1.6);
  }

  private String publish(List<Result> results, Goal... goals) throws IOException {
    Path page = docs.resolve("benchmarks.md");
    Files.writeString(page, "Before\n" + BEGIN + "stale\n" + END + "After\n");
    new Report(results, List.of(goals)).publish(docs);
    return Files.readString(page);
  }

  private String fullResults() throws IOException {
    return Files.readString(docs.resolve("benchmarks-results.md"));
  }
}
