package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The commands that compare distinct counters, and exchange them with DataSketches. */
class DistinctSetsTest extends CommandFixture {
  private void counting(String file, String type, int from, int to) {
    ok("create @" + file + " --type " + type);
    ok("add @" + file, numbers(from, to));
  }

  private byte[] export(String file) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Result result = run("datasketches-export @" + file, InputStream.nullInputStream(), out);
    assertThat(result.status()).as(result.err()).isZero();
    return out.toByteArray();
  }

  @Test
  void smallThetaSketchesOverlapExactly() {
    counting("a", "theta", 0, 300);
    counting("b", "theta --entries 1000", 200, 1000);
    assertThat(ok("overlap @a @b"))
        .isEqualTo("both\t100\t100\t100\nonly-first\t200\t200\t200\nonly-second\t700\t700\t700\n");
    ok("merge @a @b");
    assertThat(ok("count @a")).isEqualTo("1000\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"theta", "hll", "hll --datasketches", "hll --window 1h"})
  void theBoundsOfAnOverlapHoldTheTruth(String type) {
    counting("a", type, 0, 20_000);
    counting("b", type, 15_000, 25_000);
    List<String> rows = ok("overlap @a @b").lines().toList();
    long[] truths = {5000, 15_000, 5000};
    assertThat(rows).hasSameSizeAs(truths);
    for (int i = 0; i < truths.length; i++) {
      long[] row =
          Arrays.stream(rows.get(i).split("\t")).skip(1).mapToLong(Long::parseLong).toArray();
      assertThat(List.of(truths[i], row[0])).allMatch(count -> row[1] <= count && count <= row[2]);
      assertThat(row[2] - row[1]).isBetween(1L, 2500L);
    }
  }

  @Test
  void unlikeSketchesDoNotOverlap() {
    counting("a", "theta", 0, 1);
    counting("b", "hll", 0, 1);
    counting("c", "theta --seed 1", 0, 1);
    assertThat(fails(1, "overlap @a @b", "")).contains("two of type theta");
    assertThat(fails(1, "overlap @a @c", "")).contains("seed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"theta", "hll --datasketches", "hll --datasketches --precision 9"})
  void anExportImportsIntoANewFileOrAnOldOne(String type) throws IOException {
    counting("a", type, 0, 3000);
    counting("b", type, 2000, 4000);
    counting("whole", type, 0, 4000);
    Files.write(directory.resolve("a.bin"), export("a"));
    ok("datasketches-import @new @a.bin");
    assertThat(run("datasketches-import @new", export("b")).err()).isEmpty();
    assertThat(export("new")).isEqualTo(export("whole"));
    assertThat(fails(1, "datasketches-import @new @a.bin --keys long", "")).contains("keys");
  }

  @Test
  void badBytesAndUnsuitableFilesAreRefused() {
    counting("theta", "theta", 0, 100);
    counting("hll", "hll --datasketches", 0, 100);
    counting("plain", "hll", 0, 100);
    assertThat(run("datasketches-import @new", Arrays.copyOf(export("hll"), 99)).err())
        .contains("truncated");
    assertThat(fails(1, "datasketches-import @new", "")).contains("truncated");
    assertThat(directory.resolve("new")).doesNotExist();
    assertThat(run("datasketches-import @theta", export("hll")).err()).contains("is a HyperLogLog");
    assertThat(run("datasketches-import @plain", export("hll")).err()).contains("not created");
    assertThat(fails(1, "datasketches-export @plain", "")).contains("not created");
    assertThat(fails(2, "create @x --type hll --redis --datasketches", "")).contains("not both");
  }
}
