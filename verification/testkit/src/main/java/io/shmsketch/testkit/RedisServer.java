package io.shmsketch.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A real redis-server on a Unix socket of its own, and one connection to it. */
public final class RedisServer extends RedisConnection {
  private final Launched server;

  private record Launched(Path directory, Process process) {
    Path address() {
      return directory.resolve("socket");
    }
  }

  public RedisServer() throws IOException {
    this(launch());
  }

  private RedisServer(Launched server) throws IOException {
    super(server.address());
    this.server = server;
  }

  private static Launched launch() throws IOException {
    Path directory = Files.createTempDirectory("redis");
    return new Launched(
        directory,
        new ProcessBuilder("redis-server", "--port", "0", "--unixsocket", "socket", "--save", "")
            .directory(directory.toFile())
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start());
  }

  public static boolean isInstalled() {
    return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
        .anyMatch(entry -> Files.isExecutable(Path.of(entry, "redis-server")));
  }

  public Path address() {
    return server.address();
  }

  @Override
  public void close() throws IOException {
    super.close();
    server.process.destroyForcibly().onExit().join();
    Directories.delete(server.directory);
  }
}
