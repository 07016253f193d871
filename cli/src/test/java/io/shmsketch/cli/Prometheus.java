package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A real Prometheus on loopback, which scrapes one text. */
final class Prometheus implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String CONFIG =
      """
      scrape_configs:
        - job_name: sketches
          scrape_interval: 1s
          static_configs:
            - targets: ['%s:%d']
      """;

  private final HttpServer target;
  private final Process process;
  private final String address;
  private final Path log;

  Prometheus(Path directory, byte[] metrics) throws IOException {
    target = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    target.createContext(
        "/metrics",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
          exchange.sendResponseHeaders(200, metrics.length);
          try (OutputStream body = exchange.getResponseBody()) {
            body.write(metrics);
          }
        });
    target.start();
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = LOOPBACK + ":" + free.getLocalPort();
    }
    Path config = directory.resolve("prometheus.yml");
    Files.writeString(config, CONFIG.formatted(LOOPBACK, target.getAddress().getPort()));
    log = directory.resolve("log");
    process =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  static boolean isInstalled() {
    return Stream.of("prometheus", "promtool")
        .allMatch(
            program ->
                Stream.of(System.getenv("PATH").split(":", -1))
                    .anyMatch(directory -> Files.isExecutable(Path.of(directory, program))));
  }

  /** Returns what promtool has against a text. */
  static String check(String metrics) throws IOException {
    Process promtool =
        new ProcessBuilder("promtool", "check", "metrics").redirectErrorStream(true).start();
    try (OutputStream in = promtool.getOutputStream()) {
      in.write(metrics.getBytes(UTF_8));
    }
    return new String(promtool.getInputStream().readAllBytes(), UTF_8);
  }

  /** Returns the value of an expression, once it has one. */
  double query(String expression) throws IOException, InterruptedException {
    URI uri =
        URI.create(
            "http://" + address + "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8));
    for (; process.isAlive(); Thread.sleep(200)) {
      try (InputStream in = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
        JsonArray result =
            JsonParser.parseString(new String(in.readAllBytes(), UTF_8))
                .getAsJsonObject()
                .getAsJsonObject("data")
                .getAsJsonArray("result");
        if (!result.isEmpty()) {
          return result.get(0).getAsJsonObject().getAsJsonArray("value").get(1).getAsDouble();
        }
      } catch (IOException notReadyYet) {
        // It is asked again.
      }
    }
    throw new AssertionError("Prometheus ended:\n" + Files.readString(log));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    target.stop(0);
  }
}
