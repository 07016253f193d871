package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.shmsketch.exact.ExactMap;
import io.shmsketch.server.internal.command.CommandTable;
import io.shmsketch.server.internal.dispatch.Command;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The commands that Debian's Redis lacks, so that there is nothing to compare them with. */
class RepliesTest extends ServerFixture {
  @Test
  void bloomFilters() throws IOException {
    expect(
        """
        BF.ADD b x => :1
        BF.ADD b x => :0
        BF.MADD b x y => *[:0 :1]
        BF.EXISTS no x => :0
        BF.MEXISTS b x z => *[:1 :0]
        BF.CARD no => :0
        BF.CARD b => :2
        BF.INFO no => -ERR not found
        BF.INFO b => *[+Capacity :1000 +Size :... +Number of filters :1 +Number of items inserted :2 +Expansion rate :4]
        BF.INFO b CAPACITY => *[:1000]
        BF.RESERVE b 0.01 10 => -ERR item exists
        BF.RESERVE n 2 10 => -ERR bad error rate
        BF.RESERVE n 0.001 2 NONSCALING => +OK
        BF.INSERT no NOCREATE ITEMS a => -ERR not found
        BF.INSERT i CAPACITY 50 ERROR 0.001 ITEMS a a => *[:1 :0]
        BF.INFO i CAPACITY => *[:50]
        TYPE b => +MBbloom--
        SET s 1 => +OK
        BF.ADD s x => -WRONGTYPE Operation against a key holding the wrong kind of value
        BF.EXISTS s x => :0
        BF.CARD s => -WRONGTYPE ...
        HELLO 3 => %[$server $redis ... $proto :3 ...]
        BF.MADD b x z => *[#f #t]
        BF.INFO b CAPACITY => %[+Capacity :1000]
        """);
    String reply = "";
    for (int i = 0; i < 1000 && !reply.startsWith("-"); i++) {
      reply = client.call("BF.ADD", "n", i);
    }
    assertThat(reply).isEqualTo("-ERR non scaling filter is full");
  }

  @Test
  void cuckooFilters() throws IOException {
    expect(
        """
        CF.ADD c x => :1
        CF.ADD c x => :1
        CF.ADDNX c x => :0
        CF.COUNT c x => :2
        CF.INSERT c ITEMS x y => *[:1 :1]
        CF.INSERTNX c ITEMS x z => *[:0 :1]
        CF.DEL c x => :1
        CF.DEL c q => :0
        CF.DEL no x => -Not found
        CF.MEXISTS c y q => *[:1 :0]
        CF.INFO c => *[+Size :... +Number of items inserted :4 ... +Max iterations :0]
        TYPE c => +MBbloomCF
        CF.RESERVE small 4 EXPANSION 2 => -ERR shmsketch does not support ...
        CF.RESERVE small 4 EXPANSION 0 => +OK
        CF.INSERT small ITEMS a a a a a a a a a => *[:1 ... :-1]
        CF.ADD small a => -Filter is full
        HELLO 3 => %[...]
        CF.INSERT small ITEMS a => *[#f]
        CF.INSERTNX small ITEMS a => *[:0]
        """);
  }

  @Test
  void countMin() throws IOException {
    expect(
        """
        CMS.INCRBY no a 1 => -CMS: key does not exist
        CMS.INITBYDIM m 2000 7 => +OK
        CMS.INITBYPROB m 0.001 0.01 => -CMS: key already exists
        CMS.INCRBY m a 5 b 1 => *[:5 :1]
        CMS.INCRBY m b 1 a -1 => -CMS: Number cannot be negative
        CMS.QUERY m a b c => *[:5 :1 :0]
        CMS.INFO m => *[+width :2000 +depth :7 +count :6]
        CMS.MERGE no 1 m => -CMS: key does not exist
        CMS.INITBYDIM sum 2000 7 => +OK
        CMS.MERGE sum 2 m m => +OK
        CMS.MERGE sum 2 sum m WEIGHTS 1 1 => +OK
        CMS.QUERY sum a => *[:15]
        CMS.MERGE sum 1 m => +OK
        CMS.MERGE sum 1 m WEIGHTS 2 => -ERR shmsketch does not support weights other than 1
        CMS.INITBYPROB other 0.1 0.1 => +OK
        CMS.MERGE sum 1 other => -ERR ...
        CMS.QUERY sum a => *[:5]
        TYPE m => +CMSk-TYPE
        """);
  }

  @Test
  void topKeys() throws IOException {
    expect(
        """
        TOPK.ADD no a => -TopK: key does not exist
        TOPK.RESERVE t 2 => +OK
        TOPK.INCRBY t a 5 b 2 c 1 c 5 => *[$-1 $-1 $-1 $b]
        TOPK.ADD t a a => *[$-1 $-1]
        TOPK.INCRBY t a 100001 => -TopK: increment must be ...
        TOPK.QUERY t a b => *[:1 :0]
        TOPK.COUNT t a => *[:7]
        TYPE t => +TopK-TYPE
        """);
    restart(options -> options);
    expect("TOPK.LIST t WITHCOUNT", "*[$a :7 $c :6]");
    expect("TOPK.INFO t", "*[+k :2 +width :256 +depth :1 +decay $1]");
  }

  @Test
  void quantiles() throws IOException {
    expect(
        """
        TDIGEST.ADD no 1 => -ERR T-Digest: key does not exist
        TDIGEST.CREATE d => +OK
        TDIGEST.QUANTILE d 0.5 => *[$nan]
        TDIGEST.MIN d => $nan
        TDIGEST.RANK d 1 => *[:-2]
        TDIGEST.ADD d 1 2 3 4.5 => +OK
        TDIGEST.ADD d 1 nan => -ERR T-Digest: error parsing val parameter
        TDIGEST.CDF d 2 => *[$0.375]
        TDIGEST.RANK d 0 2 9 => *[:-1 :1 :4]
        TDIGEST.REVRANK d 0 2 9 => *[:4 :2 :-1]
        TDIGEST.BYRANK d 9 => *[$inf]
        TDIGEST.BYREVRANK d 9 => *[$-inf]
        TDIGEST.MERGE d2 1 d => +OK
        TDIGEST.MERGE d2 1 d => +OK
        TDIGEST.INFO d2 => *[+Compression :100 ... +Observations :8 ...]
        TDIGEST.MERGE d2 1 d COMPRESSION 200 OVERRIDE => +OK
        TDIGEST.INFO d2 => *[+Compression :200 ... +Observations :4 ...]
        TDIGEST.RESET d2 => +OK
        TDIGEST.MAX d2 => $nan
        TYPE d => +TDIS-TYPE
        """);
    assertThat(
            client.texts("TDIGEST.QUANTILE", "d", 0, 0.5, 1).stream()
                .mapToDouble(Double::parseDouble)
                .toArray())
        .containsExactly(new double[] {1, 3, 4.5}, within(0.045));
    assertThat(Double.parseDouble(client.run("TDIGEST.TRIMMED_MEAN d 0.1 0.9").substring(1)))
        .isCloseTo(2.625, within(0.027));
  }

  @Test
  void throttle() throws IOException {
    expect(
        """
        CL.THROTTLE user 2 1 3600 => *[:0 :3 :2 :-1 :3600]
        CL.THROTTLE user 2 1 3600 0 => *[:0 :3 :2 :-1 :3...]
        CL.THROTTLE user 2 1 3600 2 => *[:0 :3 :0 :-1 :10...]
        CL.THROTTLE user 2 1 3600 => *[:1 :3 :0 :3... :10...]
        CL.THROTTLE other 2 1 3600 4 => *[:1 :3 :3 :-1 :0]
        CL.THROTTLE user 2 0 3600 => -ERR the count must be ...
        DEL user => :1
        CL.THROTTLE user 2 1 3600 => *[:0 :3 :2 :-1 :3600]
        """);
  }

  @Test
  void newerStringAndHashCommands() throws IOException {
    expect(
        """
        SET lock me IFEQ me => $-1
        SET lock me => +OK
        SET lock you IFEQ them => $-1
        SET lock you IFEQ me GET => $me
        DELIFEQ lock me => :0
        DELIFEQ lock you => :1
        INCRBYFLOAT price 10.5 => $10.5
        INCRBYFLOAT price 0.1 => $10.6
        HSET h a 1 b 2 c 3 => :3
        HEXPIRE h 5000 FIELDS 2 a no => *[:1 :-2]
        HEXPIRE h 9000 LT FIELDS 2 a b => *[:0 :1]
        HTTL h FIELDS 3 b c no => *[:... :-1 :-2]
        HPERSIST h FIELDS 2 b c => *[:1 :-1]
        HEXPIRE h 1 FIELDS 2 a => -ERR The `numfields` ...
        HPEXPIREAT h 1 FIELDS 3 a b c => *[:2 :2 :2]
        EXISTS h => :0
        ZADD z 0.1 a 1e20 b 1.7976931348623157e308 c inf d => :4
        ZRANK z a WITHSCORE => *[:0 $0.1]
        ZSCAN z 0 MATCH [ab] => *[$0 *[$a $0.1 $b $1e+20]]
        ZREMRANGEBYSCORE z 1 (inf => :2
        """);
  }

  @Test
  void aHashGoesWhenItsLastFieldExpires() throws Exception {
    expect("HSET h a 1 => :1\nHPEXPIRE h 60000 FIELDS 1 a => *[:1]");
    expect("HINCRBY h a 1 => :2\nHINCRBYFLOAT h a 1 => $3\nHSETNX h a 9 => :0");
    store.open("h", ExactMap.class).expire("a", Duration.ofMillis(1));
    eventually(() -> client.run("HLEN h").equals(":0"));
    expect("EXISTS h => :0\nGET h => $-1");
  }

  @Test
  void aHyperLogLogIsCopiedAsAString() throws IOException {
    client.run("PFADD from a b c");
    client.call("SET", "to", client.run("GET from").substring(1), "EX", 5000);
    expect("PFADD to c d => :1\nPFCOUNT to => :4\nPERSIST to => :1\nDBSIZE => :2");
  }

  @Test
  void theConnection() throws IOException {
    expect(
        """
        ping => +PONG
        ECHO hi => $hi
        SELECT 0 => +OK
        SELECT 1 => -ERR DB index is out of range
        HELLO 4 => -NOPROTO ...
        CLIENT SETNAME me => +OK
        CLIENT GETNAME => $me
        CLIENT KILL x => -ERR unknown subcommand ...
        CONFIG GET app* => *[$appendonly $no]
        CONFIG SET dir / => -ERR unknown subcommand ...
        INFO server => $# Server...redis_version:...
        COMMAND INFO mset no => *[*[$mset :-3 *[+write] :1 :-1 :2 ...] $-1]
        EVAL x 0 => -ERR unknown command 'EVAL': shmsketch does not support scripts
        NOSUCH a => -ERR unknown command 'NOSUCH', with args beginning with: 'a'\s
        SAVE => +OK
        QUIT => +OK
        """);
    assertThat(client.isAtEnd()).isTrue();
  }

  @Test
  void theManualListsTheCommandsOfTheTable() throws IOException {
    Map<String, String> groups =
        CommandTable.commands().all().stream()
            .collect(
                Collectors.groupingBy(
                    Command::group,
                    LinkedHashMap::new,
                    Collectors.mapping(each -> "`" + each.name() + "`", Collectors.joining(" "))));
    StringBuilder table = new StringBuilder("| For | Commands |\n|---|---|\n");
    groups.forEach((group, names) -> table.append("| " + group + " | " + names + " |\n"));
    assertThat(Files.readString(DocExample.ROOT.resolve("docs/server.md"))).contains(table + "\n");
    expect("COMMAND COUNT", ":" + client.queue("COMMAND").answer().items().size());
  }
}
