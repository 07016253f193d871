package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.RedisConnection;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The {@code serve} subcommand. The server's own module tests what it says to clients. */
class ServeTest extends CommandFixture {
  @Test
  void itServesClientsAndMetricsUntilSigtermAndThenSaves() throws Exception {
    Files.writeString(directory.resolve("secret"), "\uFEFFopen sesame\r\n\r\n");
    String line =
        "serve @store --port 0 --password-file @secret --metrics-port 0 --snapshots @saved"
            + " --checkpoint-every 1h";
    List<String> command =
        ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Main.class, (Object[]) words(line));
    Process server = new ProcessBuilder(command).start();
    try {
      String announcement = server.errorReader(UTF_8).readLine();
      assertThat(announcement)
          .matches(".*serve.sock and 127.0.0.1:\\d+, with metrics on 127.0.0.1:\\d+");
      try (RedisConnection client = new RedisConnection(directory.resolve("store/serve.sock"))) {
        assertThat(client.call("AUTH", "open sesame")).isEqualTo("OK");
        assertThat(client.call("PFADD", "users", "ada", "grace")).isEqualTo(1L);
      }
      URI metrics = URI.create("http://" + announcement.replaceAll(".* ", "") + "/metrics");
      try (InputStream page = metrics.toURL().openStream()) {
        assertThat(new String(page.readAllBytes(), UTF_8)).containsPattern("(?m)users.* 2(\\.0)?$");
      }
      assertThat(fails(1, "serve @store", "")).contains("another server is serving it");

      server.toHandle().destroy();
      assertThat(server.waitFor()).isZero();
      assertThat(server.errorReader(UTF_8).readLine()).isNull();
      assertThat(directory.resolve("store/serve.sock")).doesNotExist();
      assertThat(ok("count @saved/users.sketch")).startsWith("2");
    } finally {
      server.destroyForcibly();
    }
  }

  @Test
  void mistakesAreRefusedBeforeAnythingIsCreated() throws IOException {
    Files.writeString(directory.resolve("blank"), "\n");
    assertThat(fails(2, "serve @store --port 0", "")).contains("--password-file", "--no-password");
    assertThat(fails(2, "serve @store --port 70000 --no-password", "")).contains("--port", "65535");
    assertThat(fails(2, "serve @store --checkpoint-every 1s", "")).contains("needs --snapshots");
    assertThat(fails(1, "serve @store --password-file @blank", "")).contains("must have one line");
    assertThat(directory.resolve("store")).doesNotExist();
  }
}
