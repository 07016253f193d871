package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.text.Bytes;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GroupsTest {
  private final Groups groups = new Groups();

  /** Two threads each miss one of two groups, and then wait to admit it. There is room for one. */
  @Test
  void aGroupThatThreadsMeetAtOnceHasAllOfItsRecordsOrNone() throws InterruptedException {
    for (int i = 1; i < Groups.MAX_GROUPS; i++) {
      count(0, "early " + i);
    }
    List<Thread> threads =
        IntStream.range(0, 4).mapToObj(i -> new Thread(() -> count(i, "late " + i % 2))).toList();
    synchronized (groups) {
      threads.forEach(Thread::start);
      while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.BLOCKED)) {
        Thread.sleep(1);
      }
    }
    for (Thread thread : threads) {
      thread.join();
    }
    Grouped grouped = groups.summary(1);
    assertThat(grouped.rows().get(0).summary().records()).isEqualTo(2);
    assertThat(grouped.leftOut().records()).isEqualTo(2);
    assertThat(grouped.leftOut().distinct()).isOne();
  }

  private void count(int thread, String group) {
    byte[] name = group.getBytes(UTF_8);
    KeyCounts table = groups.tableFor(thread, name, 0, name.length);
    if (table != null) {
      table.add(Bytes.hash(groups.seed(), name, 0, 0), name, 0, 0);
    }
  }
}
