package io.shmsketch.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.WindowedHyperLogLog;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.WindowedBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchFile;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients and JVMs see one store. */
class SharingTest extends ServerFixture {
  private static final Duration HOUR = Duration.ofHours(1);

  @Test
  void aSketchIsServedAsSoonAsAJvmHasCreatedIt() throws IOException {
    expect("BF.EXISTS seen a", ":0");
    BloomFilter seen = store.openOrCreate("seen", BloomFilter.spec(1000, 0.001));
    seen.add("a");
    expect("BF.MADD seen a b", "*[:0 :1]");
    assertThat(seen.add("b")).isFalse();

    store.openOrCreate("lately", WindowedBloomFilter.spec(1000, 0.001, HOUR, 4)).add("a");
    store.openOrCreate("users", WindowedHyperLogLog.spec(12, HOUR, 4)).add("a");
    expect("BF.MADD lately a b => *[:0 :1]\nPFADD users a b => :1\nPFCOUNT users => :2");
  }

  @Test
  void soItIsInAStoreThatHasLongBeenStill() throws Exception {
    for (int round = 0; round < 20; round++) {
      Files.setLastModifiedTime(directory, FileTime.fromMillis(1000L * round));
      for (int miss = 0; miss < 5; miss++) {
        expect("EXISTS new" + round, ":0");
        Thread.sleep(1);
      }
      // The watch cannot name the key of a file that is named by its digest.
      String key = "k".repeat(300) + round;
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8));
      String name = "%4C-" + HexFormat.of().withUpperCase().formatHex(digest);
      store.openOrCreate(name, ExactSet.spec(10)).add("a");
      expect("SISMEMBER " + key + " a", ":1");
    }
  }

  @Test
  void stringsAndLimitsAreTablesThatAJvmCanOpen() throws IOException {
    expect("SET greeting hello => +OK\nCL.THROTTLE api 1 1 3600 => *[:0 ...]");
    assertThat(store.openOrCreate("keys", ExactMap.spec(1024, 16_384).textKeys()).get("greeting"))
        .asString(UTF_8)
        .isEqualTo("hello");
    RateLimiter limiter = store.openOrCreate("throttle", RateLimiter.spec(1024).textKeys());
    assertThat(limiter.tryAcquire("api", 1, RateLimit.of(1, HOUR, 2))).isTrue();
    expect("CL.THROTTLE api 1 1 3600 => *[:1 ...]\nKEYS * => *[$greeting]");
  }

  @Test
  void aSketchThatTakesTheNameOfAStringHidesItFromEveryCommand() throws IOException {
    expect("SET name text EX 1000 => +OK");
    store.openOrCreate("name", ExactSet.spec(10)).add("a");
    expect(
        """
        TYPE name => +set
        GET name => -WRONGTYPE ...
        MGET name => *[$-1]
        TTL name => :-1
        EXPIREAT name 4000000000 => :1
        EXPIRETIME name => :4000000000
        KEYS * => *[$name]
        DEL name => :1
        EXISTS name => :0
        MSET pages:/home text ids:ada text => +OK
        """);
    store.openOrCreate("pages", SketchMap.spec(HyperLogLog.spec(8), 10)).getOrCreate("/home");
    store.openOrCreate("ids", SketchMap.spec(HyperLogLog.spec(8), 10).longKeys());
    expect(
        """
        EXISTS pages ids => :2
        MGET pages:/home ids:ada ids:bob => *[$-1 $text $-1]
        KEYS *:* => *[$ids:ada]
        DEL pages:/home => :1
        EXISTS pages:/home => :0
        """);
  }

  @Test
  void aJvmMayCreateTheStringsWithShorterKeys() throws IOException {
    store.openOrCreate("keys", ExactMap.spec(10, 4));
    expect("GET longer => $-1\nSET longer v => -ERR ...\nSADD longer a => :1\nSET k v => +OK");
    expect("SET longer v => -ERR ...\nSISMEMBER longer a => :1");
  }

  @Test
  void aRenameThatFailsLeavesItsTarget(@TempDir Path disk) throws IOException {
    assumeFalse(Files.getFileStore(disk).equals(Files.getFileStore(directory)));
    SketchFile.at(disk.resolve("far")).replace(ExactSet.spec(10), set -> set.add("a"));
    Files.createSymbolicLink(store.pathOf("far"), disk.resolve("far"));
    expect(
        """
        SET text v => +OK
        SADD set b => :1
        EXPIREAT set 4000000000 => :1
        RENAME far text => -ERR ...another file system...
        RENAME far set => -ERR ...another file system...
        GET text => $v
        SMEMBERS set => *[$b]
        EXPIRETIME set => :4000000000
        SMEMBERS far => *[$a]
        """);
  }

  @Test
  void aPipelineOnALargeTableIsReadAheadAndStillRunsInOrder() throws IOException {
    store.openOrCreate("keys", ExactMap.spec(200_000));
    expect("SET n 0", "+OK");
    for (int i = 0; i < 200; i++) {
      client
          .queue("INCR", "n")
          .queue("GET", "k".repeat(10 * i))
          .raw(i % 50 == 0 ? "GET \"n\"\r\n" : "");
    }
    client.raw("*1\r\n?");
    for (int i = 0; i < 200; i++) {
      assertThat(client.next() + client.next()).isEqualTo(":" + (i + 1) + "$-1");
      if (i % 50 == 0) {
        assertThat(client.next()).isEqualTo("$" + (i + 1));
      }
    }
    assertThat(client.next()).startsWith("-ERR Protocol error");
    assertThat(Files.size(store.pathOf("keys"))).isGreaterThan(16 << 20);
  }

  @Test
  void countersAreAHashAndLongKeysAreDecimal() throws IOException {
    CounterMap stock = store.openOrCreate("stock", CounterMap.spec(10).longKeys());
    stock.addAndGet(42L, 5);
    expect(
        """
        HINCRBY stock 42 2 => :7
        HGETALL stock => *[$42 $7]
        HSET stock 1 1 2 x => -ERR this hash holds counters...
        HSET stock 1 1 x 2 => -ERR the keys of this sketch are 64-bit integers...
        HSET stock -1 0 42 9 => :1
        HMGET stock -1 1 => *[$0 $-1]
        HDEL stock -1 1 => :1
        """);
    assertThat(stock.get(42L)).isEqualTo(9);
  }

  @Test
  void aKeyReachesIntoAMap() throws IOException {
    SketchMap<HyperLogLog> pages =
        store.openOrCreate("pages", SketchMap.spec(HyperLogLog.spec(10), 10));
    pages.getOrCreate("/home").add("ada");
    expect(
        """
        PFADD pages:/home grace => :1
        PFADD pages:/a:b ada => :1
        PFCOUNT pages:/home pages:/a:b pages:/none => :2
        EXISTS pages:/home pages:/none => :1
        SADD pages:/none x => -WRONGTYPE ...
        SET pages:/home x => -WRONGTYPE ...
        EXPIRE pages:/home 5 => -ERR shmsketch does not support ...
        DEL pages:/home pages:/none => :1
        """);
    assertThat(pages.get("/a:b").estimate()).isEqualTo(1);
    assertThat(pages.size()).isEqualTo(1);
    expect("EXISTS pages:" + "x".repeat(2000), ":0");
    assertThat(store.list()).containsExactly("pages");
  }

  @Test
  void replacedDeletedAndMovedFilesAreFollowed() throws Exception {
    expect("SADD s old", ":1");
    store.replace("s", ExactSet.spec(10), set -> set.add("new"));
    expect("SADD s new old", ":1");
    store.delete("s");
    expect("EXISTS s => :0\nSADD s a => :1");
    Files.move(store.pathOf("s"), store.pathOf("t"));
    eventually(() -> client.run("KEYS *").equals("*[$t]"));
    expect("SCARD s => :0\nSMEMBERS t => *[$a]\nGET t => -WRONGTYPE ...");
  }

  @Test
  void aSetThatAClientEmptiesOrRenamesKeepsWorkingForAJvm() throws IOException {
    ExactSet set = store.openOrCreate("s", ExactSet.spec(10));
    expect("EXISTS s => :1\nSADD s a => :1\nSREM s a => :1\nEXISTS s => :0\nDBSIZE => :0");
    set.add("b");
    expect("SMEMBERS s => *[$b]\nRENAME s t => +OK");
    set.add("c");
    expect("SCARD t", ":2");
  }

  @Test
  void aSingleWriterIsNotLockedOut() throws IOException {
    var spec = BloomFilter.spec(100, 0.001).singleWriter();
    store.openOrCreate("own", spec).close();
    expect("BF.EXISTS own a", ":0");
    store.openOrCreate("own", spec).add("a");
    expect("BF.EXISTS own a => :1\nBF.ADD own b => -ERR ...read-only...");
  }

  @Test
  void aSortedSetGrowsUnderAJvmsHandle() throws IOException {
    SkipListSet board = store.openOrCreate("board", SkipListSet.spec(2, 8));
    for (int i = 0; i < 3000; i++) {
      client.queue("ZADD", "board", i, "player-number-" + i);
    }
    for (int i = 0; i < 3000; i++) {
      assertThat(client.next()).isEqualTo(":1");
    }
    board.put("jvm", -1);
    assertThat(board.size()).isEqualTo(3001);
    expect("ZRANGE board 0 1", "*[$jvm $player-number-0]");
    assertThat(client.texts("ZRANGE", "board", 0, -1)).hasSize(3001);
    assertThat(client.call("ZADD", "board", 1, "a", 2, "x".repeat(1025))).contains("limit of 1024");
    expect("ZSCORE board a", "$-1");
  }

  @Test
  void thereMayBeMoreNamesThanStayOpen() throws Exception {
    restart(options -> options.maxOpenSketches(4));
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 40; i++) {
        expect("PFADD p" + i + " " + round + "/" + i, ":1");
      }
    }
    expect("PFCOUNT p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 => :20\nDBSIZE => :40\nFLUSHALL => +OK");
    assertThat(store.list()).isEmpty();
  }

  @Test
  void scansGiveEveryMemberWhileTheTableGrows() throws IOException {
    List<String> members = IntStream.range(0, 300).mapToObj(i -> "m" + i).toList();
    for (String each : members) {
      client.queue("SADD", "s", each).queue("HSET", "h", each, "v").queue("SET", each, "v");
    }
    for (int i = 0; i < 3 * members.size(); i++) {
      client.next();
    }
    assertThat(scan("SSCAN s %s MATCH m*", "SADD s new%s")).hasSameElementsAs(members);
    assertThat(scan("HSCAN h %s MATCH m* NOVALUES", "HSET h new%s v")).hasSameElementsAs(members);
    assertThat(scan("SCAN %s MATCH m*", "SET new%s v")).hasSameElementsAs(members);
    assertThat(scan("SCAN %s TYPE hash", "ECHO %s")).containsExactly("h");
  }

  @Test
  void deadlinesAndOddKeysOutlastARestart() throws Exception {
    String longKey = "k/".repeat(300);
    expect("SADD " + longKey + " a => :1\nEXPIREAT " + longKey + " 4000000000 => :1");
    expect("SADD brief a => :1\nPEXPIRE brief 50 => :1");
    restart(options -> options);
    eventually(() -> !Files.exists(store.pathOf("brief")));
    expect("KEYS * => *[$" + longKey + "]\nEXPIRETIME " + longKey + " => :4000000000");
  }

  @Tag("slow")
  @Test
  void aKeyNeedNotBeSpelledByTheServersLocale() throws IOException {
    String key = "na\303\257ve";
    expect("SADD " + key + " a", ":1");
    server.close();
    List<String> command = new ArrayList<>(List.of("env", "LC_ALL=C"));
    command.addAll(ChildJvm.command(List.of(), KillRaceTest.Server.class, directory));
    try (ChildJvm inAscii = ChildJvm.start(command)) {
      inAscii.expect("serving");
      client = connect();
      expect("KEYS *", "*[$" + key + "]");
      expect("SMEMBERS " + key, "*[$a]");
    }
  }

  @Test
  void noKeyLeavesTheStore() throws IOException {
    List<String> keys =
        List.of("../out", scratch + "/out", "..", ".", "a\0b", ".serve.lock", "keys");
    for (String key : keys) {
      assertThat(client.call("PFADD", key, "a")).isEqualTo(":1");
    }
    assertThat(Directories.names(scratch)).containsExactly("store");
    assertThat(client.texts("KEYS", "*")).containsExactlyInAnyOrderElementsOf(keys);
  }

  @Test
  void aDamagedFileHarmsOnlyItsOwnKey() throws IOException {
    Files.writeString(store.pathOf("junk"), "not a sketch ".repeat(100));
    expect("SADD junk a => -ERR ...junk.sketch...\nDEL junk => -ERR ...\nSADD fine a => :1");
    assertThat(store.pathOf("junk")).exists();
  }

  @Test
  void snapshotsAreWrittenAsItRunsAndRestoredAtTheStart() throws Exception {
    Path saved = scratch.resolve("saved");
    restart(options -> options.snapshots(saved).checkpointEvery(Duration.ofMillis(20)));
    expect("SADD s a => :1\nEXPIREAT s 4000000000 => :1");
    eventually(() -> Files.exists(saved.resolve("s.sketch")));
    expect("SET last word", "+OK");
    server.close();
    Directories.delete(directory);

    restart(options -> options.snapshots(saved));
    expect("DBSIZE => :2\nGET last => $word\nEXPIRETIME s => :4000000000\nDEL s => :1");
    try (SketchStore snapshots = SketchStore.openReadOnly(saved)) {
      assertThat(snapshots.list()).doesNotContain("s");
    }
  }

  @Test
  void theServerEndsIfItsStoreIsRemoved() throws IOException {
    Directories.delete(directory);
    assertThatThrownBy(server::await).isInstanceOf(IOException.class);
  }

  private List<String> scan(String command, String between) throws IOException {
    List<String> found = new ArrayList<>();
    String cursor = "0";
    int added = 0;
    do {
      List<Wire.Answer> reply =
          client.queue((Object[]) command.formatted(cursor).split(" ", -1)).answer().items();
      cursor = reply.get(0).text();
      reply.get(1).items().forEach(each -> found.add(each.text()));
      for (int i = 0; i < 20 && added < 400; i++) {
        client.run(between.formatted(added++));
      }
    } while (!cursor.equals("0"));
    return found;
  }
}
