package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class BuildTest extends CommandFixture {
  @Test
  void aBuiltFilterIsAnOrdinaryReadOnlySketch() {
    ok("build @f --fpp 1e-6", numbers(0, 40_000) + numbers(0, 1000));
    assertThat(ok("count @f")).isEqualTo("40000\n");
    assertThat(ok("filter @f", numbers(39_998, 41_000))).isEqualTo("39998\n39999\n");
    assertThat(ok("query @f", "7\nx\n")).isEqualTo("7\ttrue\nx\tfalse\n");
    assertThat(ok("info @f")).contains("fuse");
    ok("snapshot @f @copy");
    ok("verify @copy");
    assertThat(fails(1, "add @f", "x\n")).contains("read-only", "build a new one");
    ok("reset @f");
    assertThat(ok("count @f") + ok("filter @f", numbers(0, 100))).isEqualTo("0\n");
    ok("replace @f @copy");
    assertThat(ok("count @f")).isEqualTo("40000\n");
  }

  @Test
  void itReadsItsInputAsAddDoes() throws IOException {
    Files.writeString(directory.resolve("list"), "\uFEFFhost,why\r\na,x\r\n\r\n\"b,c\",y\r\n");
    ok("build @f --fpp 1e-9 --csv --field host @list @list");
    assertThat(ok("filter @f", "a\nb,c\nhost\n")).isEqualTo("a\nb,c\n");
    ok("build @f --fpp 0.5");
    assertThat(ok("count @f")).isEqualTo("0\n");
  }

  @Test
  void aRebuildKeepsTheTypeOfKeyAndMaySkipBadRecords() {
    ok("build @f --fpp 1e-9 --keys long", "1\n");
    ok("build @f --fpp 1e-9 --skip-bad", "x\n007\ny\nz\n8\nw\n");
    assertThat(ok("count @f") + ok("filter @f", "1\n7\n8\n")).isEqualTo("2\n7\n8\n");
  }

  @Test
  void aBuildThatFailsChangesNothing() throws IOException {
    ok("build @f --fpp 0.01 --keys long", numbers(0, 100));
    byte[] before = Files.readAllBytes(directory.resolve("f"));
    assertThat(fails(1, "build @f --fpp 0.01", "1\n2\nx\n")).contains("line 3");
    assertThat(fails(1, "build @f --fpp 0.01 --min-keys 3", "1\n2\n2\n")).contains("only 2");
    assertThat(fails(1, "build @f --fpp 0.01 @missing", "")).contains("missing");
    assertThat(fails(2, "build @f --fpp 2", "1\n")).contains("--fpp");
    assertThat(fails(1, "build @no/f --fpp 0.01 --keys long", "x\n")).contains("no such directory");
    assertThat(fails(2, "build @f", "1\n")).contains("--fpp");
    assertThat(directory.resolve("f")).hasBinaryContent(before);

    Files.writeString(directory.resolve("list"), "a\nb\n");
    fails(1, "build @list --fpp 0.01", "c\n");
    assertThat(directory.resolve("list")).hasContent("a\nb\n");
    assertThat(fails(2, "create @g --type fuse", "")).contains("shmsketch build");
  }
}
