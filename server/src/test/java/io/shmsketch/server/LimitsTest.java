package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.ExactSet;
import io.shmsketch.server.internal.command.CommandTable;
import io.shmsketch.server.internal.dispatch.Command;
import io.shmsketch.server.internal.resp.Limits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No client harms another, whatever it sends or fails to read. */
class LimitsTest extends ServerFixture {
  private static final String LARGEST_VALUE = "v".repeat(65_536);

  @Test
  void aLengthPastItsLimitIsRefusedBeforeItsBytesCome() throws IOException {
    for (String header : List.of("*100001\r\n", "*1\r\n$1048577\r\n", "*1\r\n$-5\r\n", "*x\r\n")) {
      Wire greedy = connect().raw("PING\r\n" + header);
      assertThat(greedy.next()).isEqualTo("+PONG");
      assertThat(greedy.next()).startsWith("-ERR Protocol error");
      assertThat(greedy.isAtEnd()).isTrue();
    }
  }

  @Test
  void whatIsTooLargeChangesNothing() throws IOException {
    String tooLong = "x".repeat(Limits.KEY_BYTES + 1);
    expect("SET " + tooLong + " v", "-ERR a key is over the limit of 16384 bytes");
    expect("SADD s a " + tooLong, "-ERR a member is over the limit of 16384 bytes");
    expect("MSET a 1 b v" + LARGEST_VALUE, "-ERR a value is over the limit of 65536 bytes");
    expect("HSET h a 1 b v" + LARGEST_VALUE, "-ERR a value is over the limit of 65536 bytes");
    expect("BF.RESERVE b 0.01 10000000000 NONSCALING", "-ERR a sketch ... is over the limit...");
    expect("ZADD emptied 1 a => :1\nZREM emptied a => :1");
    expect("ZADD emptied 1 " + tooLong, "-ERR a member is over the limit of 1024 bytes");
    expect("DBSIZE", ":0");
  }

  @Test
  void clientsPastTheLimitAreToldSo() throws Exception {
    restart(options -> options.maxClients(1));
    expect("PING", "+PONG");
    assertThat(connect().next()).isEqualTo("-ERR max number of clients reached");
    client.close();
    eventually(() -> connect().run("PING").equals("+PONG"));
  }

  @Test
  void silentAndHalfClosedClientsHoldNobodyUp() throws IOException {
    Wire silent = connect().raw("*3\r\n$3\r\nSET\r\n$1\r\na\r\n$2\r\n1").send();
    client.call("SET", "big", LARGEST_VALUE);
    Wire deaf = connect();
    for (int i = 0; i < 100; i++) {
      deaf.queue("GET", "big");
    }
    deaf.queue("INCR", "n").closeOutput();
    expect("EXISTS a n", ":0");

    for (int i = 0; i < 100; i++) {
      assertThat(deaf.next()).hasSize(1 + LARGEST_VALUE.length());
    }
    assertThat(deaf.next()).isEqualTo(":1");
    assertThat(deaf.isAtEnd()).isTrue();
    assertThat(silent.raw("2\r\n").next()).isEqualTo("+OK");
  }

  @Test
  void aPipelineMayBeWrittenWholeBeforeAnyReplyIsRead() throws IOException {
    String word = "w".repeat(1000);
    for (int i = 0; i < 3000; i++) {
      client.queue("ECHO", i + word);
    }
    for (int i = 0; i < 3000; i++) {
      assertThat(client.next()).isEqualTo("$" + i + word);
    }
  }

  @Test
  void aListingOfAllKeysSeesNoHalfOfATransaction() throws Exception {
    int count = 5000;
    Object[] fill =
        Stream.concat(Stream.of("MSET"), Stream.iterate(0, i -> i + 1).limit(2L * count)).toArray();
    client.call(fill);
    Wire mover = connect();
    for (int i = 0; i < 2 * count; i += 2) {
      mover.queue("MULTI").queue("DEL", i).queue("SET", "moved" + i, 1).queue("EXEC");
    }
    Future<String> moving = inBackground(() -> lastOf(mover, 4 * count));
    do {
      expect("DBSIZE", ":" + count);
    } while (!moving.isDone());
    assertThat(moving.get()).isEqualTo("*[:1 +OK]");
  }

  @Test
  void aLongCommandIsAtomicAgainstOtherClients() throws Exception {
    List<Object> members = new ArrayList<>(List.of("SADD", "s"));
    Stream.iterate(0, i -> i + 1).limit(20_000).forEach(members::add);
    Wire adder = connect().queue(members.toArray());
    Future<String> adding = inBackground(adder::next);
    do {
      assertThat(client.run("SMISMEMBER s 0 19999")).isIn("*[:0 :0]", "*[:1 :1]");
    } while (!adding.isDone());
    assertThat(adding.get()).isEqualTo(":20000");
  }

  @Test
  void aLongCommandThatMustWaitShowsNoEmptyKeyMeanwhile() throws Exception {
    store.openOrCreate("large", ExactSet.spec(1_000_000));
    Wire counter = connect();
    for (int round = 0; round < 5; round++) {
      Object[] add = ("SADD s" + round + " a".repeat(3000)).split(" ", -1);
      Future<String> counting = inBackground(() -> counter.run("SCARD large"));
      Future<String> adding = inBackground(connect().queue(add)::next);
      do {
        client.queue("MULTI").queue("EXISTS", "s" + round).queue("SISMEMBER", "s" + round, "a");
        client.queue("EXEC");
        assertThat(client.next() + client.next() + client.next()).isEqualTo("+OK+QUEUED+QUEUED");
        assertThat(client.next()).isIn("*[:0 :0]", "*[:1 :1]");
      } while (!adding.isDone());
      assertThat(counting.get() + adding.get()).isEqualTo(":0:1");
    }
  }

  @Test
  void aMergeWaitsForALongCommandOnItsSource() throws Exception {
    expect("CMS.INITBYDIM part 100 2 => +OK\nCMS.INITBYDIM sum 100 2 => +OK");
    Object[] add = ("CMS.INCRBY part" + " a 1".repeat(20_000)).split(" ", -1);
    Future<String> adding = inBackground(connect().queue(add)::next);
    do {
      expect("CMS.MERGE sum 1 part", "+OK");
      assertThat(client.run("CMS.QUERY sum a")).isIn("*[:0]", "*[:20000]");
    } while (!adding.isDone());
    assertThat(adding.get()).endsWith(":20000]");
  }

  @Test
  void aLongMergeSeesNoHalfOfATransactionOnItsSources() throws Exception {
    for (String key : new String[] {"left", "right", "sum"}) {
      expect("CMS.INITBYDIM " + key + " 200000 2", "+OK");
    }
    var merger = connect();
    for (int round = 0; round < 5; round++) {
      Future<String> merging = inBackground(() -> merger.run("CMS.MERGE sum 2 left right"));
      do {
        client.run("MULTI");
        client.run("CMS.INCRBY left a 1");
        client.run("CMS.INCRBY right b 1");
        client.run("EXEC");
      } while (!merging.isDone());
      assertThat(merging.get()).isEqualTo("+OK");
      assertThat(client.run("CMS.QUERY sum a")).isEqualTo(client.run("CMS.QUERY sum b"));
    }
  }

  @Test
  void nonsenseGetsOneReplyAndNoUnforeseenError() throws IOException {
    sendNonsense(600);
  }

  @Tag("slow")
  @Test
  void muchNonsenseDoesToo() throws IOException {
    sendNonsense(20_000);
  }

  private void sendNonsense(int count) throws IOException {
    List<Command> commands =
        CommandTable.commands().all().stream()
            .filter(each -> !List.of("QUIT", "FLUSHALL", "FLUSHDB", "MULTI").contains(each.name()))
            .toList();
    String[] words =
        ("a b c d 0 1 1 2 3 -1 0.5 1e400 nan inf (1 9223372036854775807 -9223372036854775808  NX GT"
                + " EX PXAT ITEMS FIELDS LIMIT COUNT MATCH WEIGHTS CAPACITY COMPRESSION OVERRIDE * \r\n")
            .split(" ", -1);
    SplittableRandom random = new SplittableRandom(5);
    for (int i = 0; i < count; i++) {
      Command command = commands.get(random.nextInt(commands.size()));
      Object[] request =
          new Object[Math.abs(command.arity()) + (command.arity() < 0 ? random.nextInt(3) : 0)];
      request[0] = command.name();
      for (int at = 1; at < request.length; at++) {
        request[at] = words[random.nextInt(at == 1 ? 4 : random.nextBoolean() ? 11 : words.length)];
      }
      client.queue(request).queue("ECHO", i);
      assertThat(client.next()).as("%s", List.of(request)).doesNotContain("java.");
      assertThat(client.next()).as("%s", List.of(request)).isEqualTo("$" + i);
    }
  }

  @Tag("slow")
  @Test
  void othersAreServedDuringALongCommand() throws Exception {
    ExactSet set = store.openOrCreate("s", ExactSet.spec(1_000_000));
    for (long i = 0; i < 1_000_000; i++) {
      set.add(i);
    }
    Wire reader = connect();
    boolean servedMeanwhile = false;
    for (int attempt = 0; attempt < 50 && !servedMeanwhile; attempt++) {
      reader.queue("SET", "counting", 1).queue("SCARD", "s").queue("DEL", "counting");
      assertThat(reader.next()).isEqualTo("+OK");
      servedMeanwhile = client.run("EXISTS counting").equals(":1");
      assertThat(reader.next() + reader.next()).isEqualTo(":1000000:1");
    }
    assertThat(servedMeanwhile).isTrue();
  }

  @Tag("slow")
  @Test
  void repliesTransactionsAndPipelinesHaveLimits() throws IOException {
    client.call("SET", "big", LARGEST_VALUE);
    expect("MGET" + " big".repeat(1100), "-ERR the reply is over the limit of 67108864 bytes");

    client.queue("MULTI");
    for (int i = 0; i < 300; i++) {
      client.queue("SET", "queued", LARGEST_VALUE);
    }
    assertThat(lastOf(client.queue("EXEC"), 302)).startsWith("-EXECABORT");

    Wire deaf = connect();
    for (int i = 0; i < 1100; i++) {
      deaf.queue("ECHO", LARGEST_VALUE).send();
    }
    expect("EXISTS queued", ":0");
    String reply;
    do {
      reply = deaf.next();
    } while (reply.startsWith("$"));
    assertThat(reply).startsWith("-ERR a pipeline whose replies are not being read");
  }

  @Tag("slow")
  @Test
  void whenBuffersRunOutTheLargestClientGoes() throws Exception {
    String word = "$1048576\r\n" + "w".repeat(1 << 20) + "\r\n";
    for (int i = 0; i < 30; i++) {
      try {
        connect().raw("*100\r\n" + word.repeat(12)).send();
      } catch (IOException evictedWhileSending) {
        // That is the point.
      }
    }
    eventually(() -> client.run("INFO clients").matches("(?s).*clients:(1?\\d|2[0-3])\r\n"));
  }

  @Tag("slow")
  @Test
  void aClientThatGivesNoPasswordLosesItsPlace() throws IOException {
    restart(options -> options.password("sesame"));
    expect("AUTH sesame", "+OK");
    assertThat(connect().isAtEnd()).isTrue();
    expect("PING", "+PONG");
  }

  private static String lastOf(Wire wire, int replies) throws IOException {
    for (int i = 1; i < replies; i++) {
      wire.next();
    }
    return wire.next();
  }

  private static Future<String> inBackground(Callable<String> task) {
    FutureTask<String> future = new FutureTask<>(task);
    new Thread(future).start();
    return future;
  }
}
