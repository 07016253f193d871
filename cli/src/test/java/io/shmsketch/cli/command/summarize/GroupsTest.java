package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.text.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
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

  /** The names differ in one byte, or only in how many zero bytes they have. */
  @Test
  void aRememberedTableIsThatOfItsGroupWhereverTheNameLies() {
    List<byte[]> names = new ArrayList<>();
    for (int length = 0; length <= 17; length++) {
      names.add(new byte[length]);
      for (int at = 0; at < length; at++) {
        for (int value : new int[] {1, 16, 0xFF}) {
          byte[] name = new byte[length];
          name[at] = (byte) value;
          names.add(name);
        }
      }
    }
    GroupTables remembered = new GroupTables(groups, 1);
    for (int bytesAfter : new int[] {0, 3, 16}) {
      for (byte[] name : names) {
        byte[] line = new byte[1 + name.length + bytesAfter];
        Arrays.fill(line, (byte) 1);
        System.arraycopy(name, 0, line, 1, name.length);
        assertThat(remembered.of(line, 1, name.length))
            .isSameAs(groups.tableFor(1, name, 0, name.length));
      }
    }
  }

  private void count(int thread, String group) {
    byte[] name = group.getBytes(UTF_8);
    KeyCounts table = groups.tableFor(thread, name, 0, name.length);
    if (table != null) {
      table.add(Bytes.hash(groups.seed(), name, 0, 0), name, 0, 0);
    }
  }
}
