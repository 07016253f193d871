package io.shmsketch.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class ExamplesTest {
  static String run(Class<?> example) throws IOException {
    try (ChildJvm child =
        ChildJvm.start(ManagementFactory.getRuntimeMXBean().getInputArguments(), example)) {
      return child.finish();
    }
  }

  static long[] numbersIn(String text) {
    return Pattern.compile("\\d+")
        .matcher(text)
        .results()
        .mapToLong(found -> Long.parseLong(found.group()))
        .toArray();
  }

  @Test
  void streamAnalytics() throws IOException {
    List<String> answers = run(StreamAnalytics.class).lines().skip(1).toList();
    assertThat(answers).hasSize(6);
    assertThat(answers.get(1)).startsWith("frequency of top value 0 ");
    for (String answer : answers) {
      long[] columns = numbersIn(answer.substring(26));
      assertThat(columns[0]).as(answer).isCloseTo(columns[1], withinPercentage(6));
    }
    assertThat(answers.get(5)).endsWith(" 2304");
  }

  @Test
  void uniqueVisitors() throws IOException {
    long[] numbers = numbersIn(run(UniqueVisitors.class));
    assertThat(numbers[4]).isEqualTo(numbers[0]);
    assertThat(numbers[5]).isBetween(numbers[1], numbers[2]);
  }

  @Test
  void firewall() throws IOException {
    assertThat(run(Firewall.class).lines().map(line -> numbersIn(line)[1]))
        .containsExactly(100L, 100L, 60L, 60L);
  }

  @Test
  void urlScreen() throws IOException {
    long[] numbers = numbersIn(run(UrlScreen.class));
    assertThat(numbers[1]).isEqualTo(9999);
    assertThat(numbers[3]).isGreaterThan(980_000);
  }

  @Test
  void jobQueue() throws IOException {
    assertThat(numbersIn(run(JobQueue.class))).containsExactly(60_000, 60_000, 60_000);
  }

  @Test
  void chronicleAndStore() throws IOException {
    assertThat(numbersIn(run(ChronicleAndStore.class))).containsExactly(100_000, 100_000, 100_000);
  }
}
