package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the command prints for Prometheus. */
class MetricsTest extends CommandFixture {
  @Test
  void namesThatAreNotUtf8HaveASeriesEach() throws IOException {
    ok("create @model --type hll");
    for (String name : List.of("a%FE", "a%FF", "a%5Cxff", "a+b")) {
      Path file = Path.of(URI.create(directory.toUri() + name + ".sketch"));
      Files.copy(directory.resolve("model"), file);
    }
    assertThat(run("info @ --prometheus", new byte[0]).out().lines())
        .filteredOn(line -> line.startsWith("shmsketch_readable"))
        .containsExactlyInAnyOrder(
            "shmsketch_readable{name=\"a\\\\xfe\",name_escaped=\"true\"} 0",
            "shmsketch_readable{name=\"a\\\\xff\",name_escaped=\"true\"} 0",
            "shmsketch_readable{name=\"a\\\\xff\"} 1",
            "shmsketch_readable{name=\"a+b\"} 1");
  }
}
