package io.shmsketch.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.examples.recipes.SiteMetrics;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts of the dashboard and fleet recipes, with a directory standing for each host. */
@Tag("slow")
class FleetTest {
  @TempDir Path scratch;

  /**
   * A host is so many times slower than the first, and shares half of its visitors with the next.
   */
  private void serve(int host) throws IOException {
    try (SketchStore store = SketchStore.open(scratch.resolve("host" + host))) {
      SiteMetrics metrics = new SiteMetrics(store);
      for (int i = 1; i <= 1000; i++) {
        metrics.record("/cart", 500L * host + i, "kettle", 1_000_000L * i * host);
      }
    }
  }

  @Test
  void threeHostsCountOnceThoughOneSendsTwiceAndIsKilled() throws IOException {
    Shell shell = new Shell(scratch);
    assumeTrue(!shell.run("command -v rsync || true").isEmpty(), "rsync is not installed");
    for (DocExample script : DocExample.ofKind("sh recipe")) {
      String name = script.code().replaceFirst("(?s).*?\n# ([a-z-]+).*", "$1");
      shell.install(name, shell.relocate(script.code()));
    }
    Path exporter = Files.createDirectories(scratch.resolve("prometheus/node-exporter"));
    Files.createDirectory(scratch.resolve("fleet"));
    for (int host = 1; host <= 3; host++) {
      serve(host);
    }
    shell.run("for n in 1 2 3 3; do ship-sketches host$n fleet/$n & done; wait");

    // This rsync is killed with half of a file written, where the real one would have it.
    shell.install(
        "rsync", "#!/bin/sh\nhead -c 999 \"$3\" >fleet/1/.views.sketch.aB3xYz\nkill -9 $$\n");
    try (ChildJvm killed = shell.start("ship-sketches host1 fleet/1 2>/dev/null || echo failed")) {
      killed.expect("failed");
    }

    assertThat(shell.run("publish-fleet; publish-fleet")).isEmpty();
    List<String> lines = Files.readAllLines(exporter.resolve("sketches.prom"));
    Map<String, Double> series =
        lines.stream()
            .filter(line -> !line.startsWith("#"))
            .map(line -> line.split(" ", -1))
            .collect(Collectors.toMap(words -> words[0], words -> Double.valueOf(words[1])));
    assertThat(series)
        .containsEntry("latency_seconds_values{key=\"/cart\"}", 3000.0)
        .containsEntry("views{key=\"kettle\"}", 3000.0);
    assertThat(series.get("latency_seconds{key=\"/cart\",quantile=\"0.99\"}"))
        .isCloseTo(2.91, withinPercentage(1));
    assertThat(series.get("visitors{key=\"/cart\"}")).isCloseTo(2000, withinPercentage(5));
  }
}
