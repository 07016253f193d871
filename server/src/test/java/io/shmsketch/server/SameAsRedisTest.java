package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.server.Wire.Answer;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Random commands get the same replies from this server and from a real Redis. */
class SameAsRedisTest extends ServerFixture {
  private static final Set<String> UNORDERED =
      Set.of("SMEMBERS", "HKEYS", "HVALS", "KEYS", "HGETALL");

  /** Deadlines are a thousand seconds apart, and the two servers may be seconds apart. */
  private static final long SECONDS_APART = 100;

  @ParameterizedTest
  @CsvSource({"2, 1", "3, 2"})
  void aShortRun(int protocol, long seed) throws IOException {
    compare(protocol, seed, 600);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"2, 3", "3, 4"})
  void aLongRun(int protocol, long seed) throws IOException {
    compare(protocol, seed, 60_000);
  }

  private void compare(int protocol, long seed, int count) throws IOException {
    assumeTrue(RedisServer.isInstalled(), "redis-server is not installed");
    try (RedisServer process = new RedisServer();
        Wire redis = new Wire(process.address())) {
      redis.call("HELLO", protocol);
      client.call("HELLO", protocol);
      RandomCommands commands = new RandomCommands(seed);
      List<String> queued = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        List<String> command = commands.next();
        String name = command.get(0);
        Answer theirs = redis.queue(command.toArray()).send().answer();
        Answer ours = client.queue(command.toArray()).answer();
        String label = "command " + i + ", " + command;
        if (name.equals("EXEC") && theirs.isAggregate() && ours.isAggregate()) {
          assertThat(ours.items()).as(label).hasSameSizeAs(theirs.items());
          for (int each = 0; each < queued.size(); each++) {
            String inner = queued.get(each);
            requireSame(
                label + " of " + queued, inner, ours.items().get(each), theirs.items().get(each));
          }
        } else {
          requireSame(label, name, ours, theirs);
        }
        if (theirs.text().equals("QUEUED")) {
          queued.add(name);
        } else if (name.equals("MULTI") && theirs.text().equals("OK")) {
          queued.clear();
        }
      }
    }
  }

  private static void requireSame(String label, String name, Answer ours, Answer theirs) {
    boolean isTime = name.endsWith("TTL") || name.endsWith("EXPIRETIME");
    if (isTime && theirs.kind() == ':' && ours.kind() == ':' && !theirs.text().startsWith("-")) {
      long apart = Math.abs(Long.parseLong(ours.text()) - Long.parseLong(theirs.text()));
      assertThat(apart).as(label).isLessThan(SECONDS_APART * (name.startsWith("P") ? 1000 : 1));
    } else {
      assertThat(canonical(name, ours)).as(label).isEqualTo(canonical(name, theirs));
    }
  }

  private static String canonical(String name, Answer answer) {
    if (!UNORDERED.contains(name) || !answer.isAggregate()) {
      return answer.toString();
    }
    int width = name.equals("HGETALL") ? 2 : 1;
    return answer.kind()
        + IntStream.range(0, answer.items().size() / width)
            .mapToObj(i -> answer.items().subList(i * width, (i + 1) * width).toString())
            .sorted()
            .toList()
            .toString();
  }
}
