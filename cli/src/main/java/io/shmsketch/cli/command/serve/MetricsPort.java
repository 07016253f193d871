package io.shmsketch.cli.command.serve;

import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.report.MetricsReport;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Gives Prometheus the metrics of a store, on threads that serve no Redis client. */
final class MetricsPort implements AutoCloseable {
  private static final int THREADS = 4;

  private final Path directory;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  MetricsPort(InetSocketAddress address, Path directory) throws IOException {
    // These are the JDK's only way to free a thread from a client that stalls. They are in seconds.
    System.setProperty("sun.net.httpserver.maxReqTime", "5");
    System.setProperty("sun.net.httpserver.maxRspTime", "120");
    this.directory = directory;
    try {
      this.http = HttpServer.create(address, 0);
    } catch (BindException e) {
      throw new Failure(
          "cannot serve metrics on port " + address.getPort() + ": " + e.getMessage());
    }
    http.createContext("/", this::answer);
    http.setExecutor(threads);
    http.start();
  }

  InetSocketAddress address() {
    return http.getAddress();
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdown();
  }

  private void answer(HttpExchange exchange) throws IOException {
    int status = HTTP_NOT_FOUND;
    String text = "The metrics are at /metrics.\n";
    if (exchange.getRequestURI().getPath().equals("/metrics")) {
      try {
        text = MetricsReport.of(directory);
        status = HTTP_OK;
      } catch (IOException | RuntimeException e) {
        text = Failure.describe(e) + "\n";
        status = HTTP_INTERNAL_ERROR;
      }
    }
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      boolean headersOnly = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(status, headersOnly ? -1 : body.length);
      if (!headersOnly) {
        exchange.getResponseBody().write(body);
      }
    }
  }
}
