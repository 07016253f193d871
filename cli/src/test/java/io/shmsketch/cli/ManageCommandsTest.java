package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** The commands that swap, empty, resize, save and restore sketches. */
class ManageCommandsTest extends CommandFixture {
  @Test
  void replaceAndResetSwapTheContent() {
    ok("dedup @live.sketch", "old\n");
    ok("create @new.sketch --type bloom --capacity 100 --fpp 0.001");
    ok("add @new.sketch", "new\n");
    ok("replace @live.sketch @new.sketch");
    assertThat(ok("filter @live.sketch", "old\nnew\n")).isEqualTo("new\n");
    assertThat(fails(2, "replace @live.sketch @live.sketch", "")).contains("same file");
    assertThat(fails(1, "replace @live.sketch @absent", "")).contains("absent");
    ok("reset @live.sketch");
    assertThat(ok("filter @live.sketch", "old\nnew\n")).isEmpty();
    assertThat(ok("filter @new.sketch", "new\n")).isEqualTo("new\n");
  }

  @Test
  void resizeKeepsTheMembersOrSaysWhatToDo() {
    ok("create @set.sketch --type sorted-set --capacity 2");
    ok("add @set.sketch", "a\t1\nb\t2\n");
    assertThat(fails(1, "resize @set.sketch --capacity 1", "")).contains("holds 2 keys");
    assertThat(fails(2, "resize @set.sketch --capacity 0", "")).contains("--capacity");
    ok("resize @set.sketch --capacity 1k");
    ok("add @set.sketch", "c\t3\n");
    ok("compact @set.sketch");
    assertThat(ok("range @set.sketch")).isEqualTo("a\t1\nb\t2\nc\t3\n");

    ok("create @hll.sketch --type hll");
    assertThat(fails(1, "resize @hll.sketch --capacity 10", ""))
        .contains("cannot be resized", "replace");
  }

  @Test
  void aDirectoryIsSnapshottedAndRestored() throws IOException {
    Files.createDirectory(directory.resolve("live"));
    ok("dedup @live/a.sketch", "saved\n");
    ok("dedup @live/b.sketch", "saved\n");
    ok("snapshot @live @out");
    ok("snapshot @live @out");
    ok("dedup @live/a.sketch", "later\n");
    ok("delete @live/b.sketch");

    String message = run("restore @live @out", new byte[0]).err().strip();
    assertThat(ok("filter @live/a.sketch", "saved\nlater\n")).isEqualTo("saved\n");
    assertThat(ok("filter @live/b.sketch", "saved\n")).isEqualTo("saved\n");
    String displaced = message.substring(message.lastIndexOf(' ') + 1);
    assertThat(ok("filter " + displaced, "later\n")).isEqualTo("later\n");
    assertThat(fails(1, "restore @live/a.sketch", "")).contains("no automatic snapshot");
    assertThat(fails(2, "restore @live", "")).contains("is a directory");
  }

  @Test
  void createTakesAMapAndASingleWriter() throws IOException {
    ok("create @m.sketch --type hll --precision 6 --per-key --single-writer");
    try (Sketch map = SketchFile.at(directory.resolve("m.sketch")).openReadOnly(Sketch.class)) {
      assertThat(map.spec().isSingleWriter()).isTrue();
      assertThat(SketchMap.innerSpecOf(map.spec())).contains(HyperLogLog.spec(6).textKeys());
    }
    assertThat(fails(2, "create @g --type growing-bloom --capacity 9 --fpp 0.1 --per-key", ""))
        .contains("grow");
  }
}
