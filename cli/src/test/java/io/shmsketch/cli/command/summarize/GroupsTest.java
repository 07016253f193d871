package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.text.Bytes;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupsTest {
  @Test
  void aGroupThatThreadsMeetAtOnceHasAllOfItsRecordsOrNone() throws InterruptedException {
    Groups groups = new Groups();
    Phaser inStep = new Phaser(Groups.MAX_THREADS);
    List<Thread> threads =
        IntStream.range(0, Groups.MAX_THREADS)
            .mapToObj(number -> new Thread(() -> feed(groups, number, inStep)))
            .toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    Grouped grouped = groups.summary(1);
    assertThat(grouped.rows().stream().map(row -> row.summary().records()).distinct())
        .containsExactly((long) Groups.MAX_THREADS);
    assertThat(grouped.leftOut().records()).isEqualTo(100 * Groups.MAX_THREADS);
  }

  private static void feed(Groups groups, int thread, Phaser inStep) {
    for (int i = 0; i < Groups.MAX_GROUPS + 100; i++) {
      if (i % 200 == 190) {
        inStep.arriveAndAwaitAdvance();
      }
      byte[] name = Integer.toString(i).getBytes(UTF_8);
      KeyCounts table = groups.tableFor(thread, name, 0, name.length);
      if (table != null) {
        table.add(Bytes.hash(groups.seed(), name, 0, 0), name, 0, 0);
      }
    }
  }
}
