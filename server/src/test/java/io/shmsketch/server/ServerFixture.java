package io.shmsketch.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a server on a new store, a client of it, and the store as a JVM sees it. */
abstract class ServerFixture {
  Path scratch;
  Path directory;
  SketchServer server;
  SketchStore store;
  Wire client;

  private final List<Wire> clients = new ArrayList<>();

  @BeforeEach
  void startServer() throws IOException {
    scratch = Directories.createInMemory();
    directory = scratch.resolve("store");
    store = SketchStore.open(directory);
    restart(options -> options);
  }

  @AfterEach
  void stopServer() throws IOException {
    for (Wire each : clients) {
      each.close();
    }
    server.close();
    store.close();
    Directories.delete(scratch);
  }

  void restart(UnaryOperator<ServerOptions> options) throws IOException {
    if (server != null) {
      server.close();
    }
    server = SketchServer.start(options.apply(new ServerOptions(directory)));
    client = connect();
  }

  Wire connect() throws IOException {
    Wire wire = new Wire(server.socket());
    clients.add(wire);
    return wire;
  }

  /** Runs lines of the form {@code COMMAND => REPLY}. In a reply, three dots stand for anything. */
  void expect(String transcript) throws IOException {
    for (String line : transcript.lines().toList()) {
      String[] sides = line.split(" => ", 2);
      expect(sides[0], sides[1]);
    }
  }

  void expect(String command, String reply) throws IOException {
    assertThat(client.run(command))
        .as(command)
        .matches("(?s)\\Q" + reply.replace("...", "\\E.*\\Q") + "\\E");
  }

  /** Waits for what the server learns from the directory or the clock, and not from a command. */
  static void eventually(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(5);
    }
  }
}
