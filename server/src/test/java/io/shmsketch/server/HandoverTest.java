package io.shmsketch.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.server.internal.keyspace.Handover;
import io.shmsketch.server.internal.keyspace.Handover.Kind;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A kill leaves a key with its old value or its new one, even if the two are in different files.
 */
class HandoverTest extends ServerFixture {
  private static final int KILLS = Integer.getInteger("kills", 8);
  private static final long DEADLINE_SECONDS = 4_000_000_000L;

  @Test
  void aStringThatHadYetToReplaceASketchIsTakenBack() throws Exception {
    expect("SADD k a => :1\nSET other v => +OK");
    killDuring(Handover.of(Kind.STRING_OVER_SKETCH, Bytes.of("k")));
    strings().put("k", new byte[] {'v'});
    restart(options -> options);

    expect("TYPE k => +set\nGET k => -WRONGTYPE ...\nDBSIZE => :2\nPEXPIRE k 1 => :1");
    eventually(() -> !Files.exists(store.pathOf("k")));
    expect("GET k => $-1\nKEYS * => *[$other]");
    assertThat(strings().size()).isEqualTo(1);
  }

  @Test
  void aStringThatHasReplacedASketchStays() throws IOException {
    expect("SADD k a => :1\nEXPIRE k 1000 => :1\nSET other v => +OK");
    killDuring(Handover.of(Kind.STRING_OVER_SKETCH, Bytes.of("k")));
    strings().put("k", new byte[] {'v'});
    store.delete("k");
    restart(options -> options);

    expect("TYPE k => +string\nGET k => $v\nTTL k => :-1");
    assertThat(notes().size()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"SET to v, 0", "SET to v, 2", "SADD to b, 0", "SADD to b, 1", "SADD to b, 2"})
  void aRenameIsFinished(String target, int stepsDone) throws IOException {
    client.run(target);
    killDuringRename();
    if (stepsDone >= 1) {
      store.delete("to");
    }
    if (stepsDone >= 2) {
      Files.move(store.pathOf("from"), store.pathOf("to"));
    }
    restart(options -> options);

    expect("KEYS * => *[$to]\nSMEMBERS to => *[$a]\nGET to => -WRONGTYPE ...");
    expect("EXPIRETIME to", ":" + DEADLINE_SECONDS);
    expect("RENAME to elsewhere => +OK\nEXISTS to => :0");
    assertThat(notes().size()).isEqualTo(1);
  }

  @Test
  void aRenameIsNotRepeatedOnASketchThatAJvmHasCreatedSince() throws IOException {
    killDuringRename();
    Files.move(store.pathOf("from"), store.pathOf("to"));
    store.openOrCreate("from", ExactSet.spec(10)).add("new");
    restart(options -> options);

    expect("SMEMBERS to => *[$a]\nSMEMBERS from => *[$new]\nTTL from => :-1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEL to", "SET to old", "SET to v", "SADD to b"})
  void aStringThatIsUnderBothKeysOfARenameKeepsTheNewOne(String target) throws IOException {
    client.run(target);
    killDuringRenameOfString();
    store.delete("to");
    strings().put("to", new byte[] {'v'});
    restart(options -> options);
    expect("KEYS * => *[$to]\nGET to => $v");
    expect("EXPIRETIME to", ":" + DEADLINE_SECONDS);
    assertThat(notes().size()).isZero();
  }

  @Test
  void aRenamedStringThatHadYetToReplaceASketchKeepsItsOldKey() throws IOException {
    expect("SADD to b", ":1");
    killDuringRenameOfString();
    strings().put("to", new byte[] {'v'});
    restart(options -> options);
    expect("GET from => $v\nSMEMBERS to => *[$b]");
    assertThat(strings().size()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"v, new", "new, v"})
  void aRenameUndoesNoStringThatAJvmHasWrittenSince(String from, String to) throws IOException {
    killDuringRenameOfString();
    strings().put("from", from.getBytes(ISO_8859_1));
    strings().put("to", to.getBytes(ISO_8859_1));
    restart(options -> options);
    expect("GET from", "$" + from);
    expect("GET to", "$" + to);
  }

  @Test
  void aStringIsNotRenamedToAKeyThatIsTooLong() throws IOException {
    expect("SET from v", "+OK");
    expect("RENAME from " + "k".repeat(100_000), "-ERR a key ...");
    expect("GET from", "$v");
  }

  /** The value is long, so that most of the server's time passes between the two keys' updates. */
  @Tag("slow")
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void aStringHasOneKeyAfterRealKills() throws Exception {
    String value = "v".repeat(60_000);
    for (int kill = 0; kill < KILLS; kill++) {
      expect("FLUSHALL", "+OK");
      client.call("SET", "a", value);
      server.close();
      try (ChildJvm child = ChildJvm.start(KillRaceTest.Server.class, directory)) {
        child.expect("serving");
        Wire wire = connect();
        for (int round = 0; round < 1000; round++) {
          wire.queue("RENAME", "a", "b").queue("RENAME", "b", "a");
        }
        for (int reply = 0; reply < 20; reply++) {
          wire.next();
        }
        Thread.sleep(kill % 8);
      }
      restart(options -> options);
      List<String> left = client.texts("KEYS", "*");
      assertThat(left).hasSize(1);
      expect("STRLEN " + left.get(0), ":" + value.length());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStringThatWasBecomingAHyperLogLogKeepsItsCount(boolean created) throws IOException {
    client.call("SET", "k", redisValueOfThree());
    killDuring(Handover.of(Kind.STRING_TO_HYPERLOGLOG, Bytes.of("k")));
    if (created) {
      store.openOrCreate("k", HyperLogLog.redisSpec().textKeys());
    }
    restart(options -> options);

    expect("PFCOUNT k => :3\nDBSIZE => :1");
    assertThat(strings().size()).isZero();
  }

  @Test
  void aStringIsKeptIfItWasAJvmThatGaveItsNameToASketch() throws IOException {
    expect("SADD k a => :1\nSET k v => +OK");
    store.openOrCreate("k", ExactSet.spec(10));
    restart(options -> options);

    assertThat(strings().get("k")).containsExactly('v');
  }

  @Test
  void aDamagedRecordIsDropped() throws IOException {
    expect("SADD k a => :1\nSET k v => +OK");
    notes().put("key-notes", new byte[] {1, -1, -1, -1, -1});
    restart(options -> options);

    expect("GET k", "$v");
    assertThat(notes().size()).isZero();
  }

  /** Once the key has its first value, every command of the cycle leaves it with one. */
  @Tag("slow")
  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void soItIsAfterRealKills() throws Exception {
    Random random = new Random(1);
    for (int kill = 0; kill < KILLS; kill++) {
      expect("FLUSHALL => +OK\nSET k v => +OK");
      server.close();
      try (ChildJvm child = ChildJvm.start(KillRaceTest.Server.class, directory)) {
        child.expect("serving");
        Wire wire = connect();
        for (int round = 0; round < 8; round++) {
          queueCycle(wire);
        }
        wire.next();
        Thread.sleep(random.nextInt(400));
      }
      restart(options -> options);

      boolean isString = strings().contains("k");
      assertThat(Files.exists(store.pathOf("k"))).as("has a file").isEqualTo(!isString);
      assertThat(client.texts("KEYS", "k")).containsExactly("k");
      if (client.run("TYPE k").equals("+set")) {
        String deadline = client.run("EXPIRETIME k");
        assertThat(client.run("SMEMBERS k") + deadline)
            .isIn("*[$lasting]:-1", "*[$expiring]:" + DEADLINE_SECONDS);
      } else if (!client.run("GET k").equals("$v")) {
        expect("PFCOUNT k", ":3");
      }
    }
  }

  private static void queueCycle(Wire wire) {
    wire.queue("SET", "k", redisValueOfThree()).queue("PFCOUNT", "k").queue("SET", "k", "v");
    for (int round = 0; round < 10; round++) {
      for (String command :
          List.of(
              "SADD from lasting",
              "RENAME from k",
              "SADD from expiring",
              "EXPIREAT from " + DEADLINE_SECONDS,
              "RENAME from k",
              "SET k v")) {
        wire.queue((Object[]) command.split(" ", -1));
      }
    }
  }

  private void killDuringRename() throws IOException {
    expect("SADD from a => :1\nEXPIREAT from " + DEADLINE_SECONDS + " => :1");
    Object inode = Files.readAttributes(store.pathOf("from"), BasicFileAttributes.class).fileKey();
    killDuring(
        new Handover(
            Kind.RENAME,
            Bytes.of("to"),
            Bytes.of("from"),
            inode.toString(),
            1000 * DEADLINE_SECONDS,
            0,
            false));
  }

  private void killDuringRenameOfString() throws IOException {
    expect("SET from v EXAT " + DEADLINE_SECONDS, "+OK");
    killDuring(Handover.ofString(Bytes.of("from"), Bytes.of("to")));
  }

  /** Leaves the store as a server does that is killed after the first step of a handover. */
  private void killDuring(Handover handover) throws IOException {
    server.close();
    notes().put("key-notes", handover.toBytes());
  }

  private ExactMap strings() throws IOException {
    return store.open("keys", ExactMap.class);
  }

  private ExactMap notes() throws IOException {
    return store.openOrCreate("key-notes", ExactMap.spec(64).textKeys());
  }

  private static String redisValueOfThree() {
    try (HyperLogLog counter = HyperLogLog.redisSpec().allocateDirect()) {
      List.of("a", "b", "c").forEach(counter::add);
      return new String(counter.toRedisValue(), ISO_8859_1);
    }
  }
}
