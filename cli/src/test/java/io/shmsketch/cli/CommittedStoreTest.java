package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The command on a store that a program resumes and commits. */
class CommittedStoreTest extends CommandFixture {
  @Test
  void infoShowsTheCommitAndNoCommandWrites() throws IOException {
    try (SketchStore store =
        SketchStore.resume(directory.resolve("live"), directory.resolve("saved"))) {
      store.openOrCreate("users", HyperLogLog.spec(10).textKeys()).add("ada");
      store.commit("clicks-0\t4711".getBytes(UTF_8)).join();
    }
    for (String path : new String[] {"@live", "@live/users.sketch", "@saved"}) {
      assertThat(ok("info " + path))
          .contains("position:      clicks-0\\t4711\n")
          .containsPattern("last commit: +\\d+ s ago, at 20.*\non the disk: +\\d+ s ago");
    }
    assertThat(ok("info @live --json")).contains("\"commit\":{\"position\":\"clicks-0\\\\t4711\"");
    assertThat(ok("info @live --prometheus"))
        .containsPattern("\nshmsketch_durable_commit_timestamp_seconds \\d{10}\n");
    assertThat(fails(1, "add @live/users.sketch", "bob\n")).contains("only the process that");
    assertThat(fails(1, "create @live/more.sketch --type hll", "")).contains("only the process");
    assertThat(ok("count @live/users.sketch")).isEqualTo("1\n");
    ok("snapshot @live @copy");
    ok("merge @all.sketch @live/users.sketch");
  }
}
