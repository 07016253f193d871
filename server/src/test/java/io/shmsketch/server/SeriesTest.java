package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.ExactSet;
import io.shmsketch.ordered.SkipListSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A pipeline of one command runs as a batch, and no client can tell. */
class SeriesTest extends ServerFixture {
  private final Random random = new Random(1);

  @Test
  void theRepliesAreThoseOfSingleCommands() throws IOException {
    List<List<String>> pipelines = Stream.generate(this::randomPipeline).limit(300).toList();
    List<String> single = new ArrayList<>();
    startAfresh();
    for (List<String> pipeline : pipelines) {
      for (String command : pipeline) {
        single.add(command + " => " + client.run(command));
      }
    }
    startAfresh();
    List<String> pipelined = new ArrayList<>();
    for (List<String> pipeline : pipelines) {
      queue(pipeline);
      for (String command : pipeline) {
        pipelined.add(command + " => " + client.next());
      }
    }
    for (int i = 0; i < single.size(); i++) {
      assertThat(pipelined.get(i)).isEqualTo(single.get(i));
    }
  }

  @Test
  void aRequestThatFailsStopsNoOtherAndNoneRunsTwice() throws IOException {
    expect("SET text v", "+OK");
    queue(List.of("INCR n", "INCR n", "INCR text", "INCR n", "INCR n"));
    assertThat(replies(5)).matches(":1 :2 -ERR value is not an integer.* :3 :4");
  }

  @Test
  void aTransactionStillQueues() throws IOException {
    expect("MULTI", "+OK");
    queue(List.of("INCR n", "INCR n", "INCR n", "INCR n"));
    assertThat(replies(4)).isEqualTo("+QUEUED +QUEUED +QUEUED +QUEUED");
    expect("DISCARD => +OK\nEXISTS n => :0");
  }

  @Test
  void thePasswordIsStillNeeded() throws IOException {
    restart(options -> options.password("secret"));
    queue(List.of("INCR n", "INCR n", "INCR n", "INCR n"));
    assertThat(replies(4)).matches("(-NOAUTH [^-]*){4}");
    expect("AUTH secret => +OK\nEXISTS n => :0");
  }

  @Test
  void anEmptiedSetStillBeginsAnew() throws IOException {
    expect("SADD s a => :1\nEXPIRE s 1000 => :1\nSREM s a => :1");
    queue(List.of("SADD s a", "SADD s b", "SADD s a", "SADD s c"));
    assertThat(replies(4)).isEqualTo(":1 :1 :0 :1");
    expect("TTL s", ":-1");
  }

  private void startAfresh() throws IOException {
    expect("FLUSHALL", "+OK");
    store.openOrCreate("longs", ExactSet.spec(10).longKeys());
    store.openOrCreate("short", ExactSet.spec(10, 4));
    store.openOrCreate("ranked", SkipListSet.spec(2, 8).longKeys());
  }

  /** Returns many of one command, a few of them bad, or else some commands that look or disturb. */
  private List<String> randomPipeline() {
    String set = oneOf("set", "set", "longs", "short", "n1");
    String board = oneOf("board", "board", "ranked", "n2");
    List<Supplier<String>> kinds =
        List.of(
            () -> "SET " + string() + " " + number(),
            () -> "SET " + string() + " " + number() + " NX",
            () -> oneOf("INCR", "INCR", "INCR", "INCR", "INCR", "incr") + " " + string(),
            () -> "INCR " + string(),
            () -> "INCR " + string() + " 1",
            () -> "INCRBY " + string() + " " + number(),
            () -> "SADD " + rarely("other", set) + " " + member(),
            () -> "ZADD " + rarely("other", board) + " " + number() + " " + member(),
            () -> oneOf("GET ", "EXPIRETIME ", "TYPE ") + string(),
            () -> oneOf("SCARD " + set, "ZRANGE " + board + " 0 -1 WITHSCORES"),
            () -> oneOf("EXPIREAT " + string() + " 4000000000", "SREM " + set + " " + member()));
    return Stream.generate(kinds.get(random.nextInt(kinds.size())))
        .limit(1 + random.nextInt(80))
        .toList();
  }

  private String string() {
    return rarely(rarely("k".repeat(17_000), "other"), "n" + random.nextInt(20));
  }

  private String member() {
    return rarely("m".repeat(1 << random.nextInt(12)), Integer.toString(random.nextInt(500)));
  }

  private String number() {
    return rarely(oneOf("x", "1.5", "NX", "" + Long.MAX_VALUE), "" + (random.nextInt(99) - 9));
  }

  private String rarely(String rare, String usual) {
    return random.nextInt(100) == 0 ? rare : usual;
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void queue(List<String> commands) {
    commands.forEach(command -> client.queue((Object[]) command.split(" ", -1)));
  }

  private String replies(int count) throws IOException {
    List<String> replies = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      replies.add(client.next());
    }
    return String.join(" ", replies);
  }
}
