package io.shmsketch.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.shmsketch.examples.recipes.InFlight;
import io.shmsketch.examples.recipes.Replies;
import io.shmsketch.examples.recipes.RiskLimit;
import io.shmsketch.examples.recipes.SiteMetrics;
import io.shmsketch.examples.recipes.Throttle;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The recipes are right in several processes, of which one is killed. The scripts run here, from
 * the page's text. The Java recipes run in {@link ExactRecipesTest} and {@link DashboardTest}.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RecipesTest {
  private static final int RECORDS = 40_000;

  @TempDir Path scratch;
  private Shell shell;

  @BeforeEach
  void installTheScripts() throws IOException {
    shell = new Shell(scratch);
    for (DocExample script : DocExample.ofKind("sh recipe")) {
      String name = script.code().replaceFirst("(?s).*?\n# ([a-z-]+).*", "$1");
      shell.install(name, shell.relocate(script.code()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {Replies.class, Throttle.class, InFlight.class, RiskLimit.class, SiteMetrics.class})
  void thePageHasTheClassThatIsTested(Class<?> recipe) throws IOException {
    Path source = Path.of("src/main/java", recipe.getName().replace('.', '/') + ".java");
    assertThat(DocExample.ofKind("java recipe"))
        .extracting(DocExample::code)
        .contains(Files.readString(source).replaceFirst("package .*\n\n", ""));
  }

  @Test
  void aLogThatIsReadAgainAfterAKillCountsOnce() throws IOException {
    // The logs have half of their visitors in common, and of every ten requests five are for /a,
    // three for /b and one for /c.
    byte[] first = lines(0, RECORDS, RecipesTest::request);
    gzip("second.gz", lines(RECORDS / 2, RECORDS * 3 / 2, RecipesTest::request));
    try (ChildJvm other = shell.start("ingest second.gz")) {
      killWhileItReads("ingest first", "first", first);
      Files.write(scratch.resolve("first"), first);
      assertThat(shell.run("ingest first")).isEmpty();
      assertThat(other.finish()).isEmpty();
    }
    List<String> report = shell.run("report 2>/dev/null").lines().toList();
    assertThat(report)
        .extracting(row -> row.split("\t", 2)[0])
        .containsExactly("200", "404", "/a", "/b", "/c");
    assertThat(Integer.parseInt(report.get(1).split("\t", 2)[1]))
        .isCloseTo(RECORDS * 3 / 2 / 10, withinPercentage(3));
    assertThat(Integer.parseInt(report.get(2).split("\t", 2)[1]))
        .isBetween(RECORDS, RECORDS + 2 * RECORDS / 10_000);
  }

  private static String request(int number) {
    String path = number % 10 == 9 ? "rare" + number : "" + "aaaaabbbc".charAt(number % 10);
    return "visitor-%s - - [02/Jan/2027:10:00:00 +0000] \"GET /%s?n=%1$s HTTP/1.1\" %s 512"
        .formatted(number, path, number % 10 == 9 ? 404 : 200);
  }

  @Test
  void checkersSeeAWholeBlocklistThroughAKilledSwapAndAGoodOne() throws Exception {
    IntFunction<String> host = number -> "host-" + number;
    Path edge = Files.createDirectory(scratch.resolve("edge"));
    String nightly = commandsOf("blocklist.service");
    gzip("edge/hosts.gz", lines(0, RECORDS, host));
    shell.run(nightly);
    try (ChildJvm filter = shell.start("exec shmsketch filter -v edge/blocklist.sketch");
        SketchStore store = SketchStore.openReadOnly(edge);
        Follower<FuseFilter> follower = store.follow("blocklist", FuseFilter.class)) {
      // The next list drops the first host, and adds many.
      byte[] next = lines(1, 4 * RECORDS, host);
      killWhileItReads("swap-blocklist download", "download", next);
      filter.send("host-0\nhost-1\nhost-" + RECORDS);
      filter.expect("host-" + RECORDS);

      gzip("edge/hosts.gz", next);
      FutureTask<String> swap = new FutureTask<>(() -> shell.run(nightly));
      new Thread(swap).start();
      while (!swap.isDone()) {
        assertThat(follower.get().mightContain(host.apply(RECORDS - 1))).isTrue();
        LockSupport.parkNanos(100_000);
      }
      assertThat(swap.get()).isEmpty();
      assertThat(follower.get().mightContain("host-0")).isFalse();
      filter.send("host-1\nhost-" + RECORDS + "\nhost-0");
      filter.expect("host-0");
    }
  }

  /**
   * Gives a script its input through a named pipe that never ends, and then kills the script and
   * the command that is reading. The input is larger than a pipe, so most of it has been read.
   */
  private void killWhileItReads(String script, String name, byte[] input) throws IOException {
    shell.run("mkfifo " + name);
    try (ChildJvm victim = shell.start("echo $$; exec " + script);
        OutputStream pipe = Files.newOutputStream(scratch.resolve(name))) {
      pipe.write(input);
      ProcessHandle process = ProcessHandle.of(Long.parseLong(victim.readLine())).orElseThrow();
      List<ProcessHandle> commands = process.children().toList();
      assertThat(commands).hasSize(1);
      victim.kill();
      commands.forEach(ProcessHandle::destroyForcibly);
    }
    Files.delete(scratch.resolve(name));
  }

  /** Returns what a systemd unit of the docs runs. */
  private String commandsOf(String unit) throws IOException {
    return DocExample.ofKind("ini").stream()
        .filter(block -> block.code().startsWith("# /etc/systemd/system/" + unit))
        .flatMap(block -> block.code().lines())
        .filter(line -> line.startsWith("ExecStart="))
        .map(line -> shell.relocate(line.substring("ExecStart=".length())))
        .collect(Collectors.joining("\n"));
  }

  private static byte[] lines(int from, int to, IntFunction<String> line) {
    return IntStream.range(from, to)
        .mapToObj(line)
        .collect(Collectors.joining("\n", "", "\n"))
        .getBytes(UTF_8);
  }

  private void gzip(String name, byte[] content) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(scratch.resolve(name)))) {
      out.write(content);
    }
  }
}
