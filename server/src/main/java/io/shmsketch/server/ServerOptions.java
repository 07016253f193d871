package io.shmsketch.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a {@link SketchServer} serves, and to whom. Each setter returns this object. */
public final class ServerOptions {
  final Path directory;
  Path socket;
  @Nullable InetSocketAddress address;
  byte @Nullable [] password;
  boolean passwordWaived;
  @Nullable Path snapshots;
  Duration checkpointPeriod = Duration.ofSeconds(10);
  int maxClients = 10_000;
  int maxOpenSketches = 4096;

  /** Serves the store in a directory, on the Unix socket {@code serve.sock} in it. */
  public ServerOptions(Path directory) {
    this.directory = directory;
    this.socket = directory.resolve("serve.sock");
  }

  /** Puts the Unix socket elsewhere. It still has the permissions of the store. */
  public ServerOptions socket(Path socket) {
    this.socket = socket;
    return this;
  }

  /** Listens on TCP too, which needs a {@link #password} or {@link #withoutPassword}. */
  public ServerOptions tcp(InetSocketAddress address) {
    this.address = address;
    return this;
  }

  /** Asks every client for a password, on the Unix socket as on TCP. */
  public ServerOptions password(String password) {
    if (password.isEmpty()) {
      throw new IllegalArgumentException("the password is empty");
    }
    this.password = password.getBytes(UTF_8);
    return this;
  }

  /** Lets anyone who can reach the TCP port read and change the store. */
  public ServerOptions withoutPassword() {
    this.passwordWaived = true;
    return this;
  }

  /**
   * Restores missing sketches from a directory at the start, and checkpoints to it from then on.
   */
  public ServerOptions snapshots(Path snapshots) {
    this.snapshots = snapshots;
    return this;
  }

  /** Sets the time between checkpoints, which is otherwise 10 seconds. */
  public ServerOptions checkpointEvery(Duration period) {
    requirePositive("the time between checkpoints", period.toMillis());
    this.checkpointPeriod = period;
    return this;
  }

  /** Sets how many clients may be connected, which is otherwise 10,000. */
  public ServerOptions maxClients(int count) {
    requirePositive("the number of clients", count);
    this.maxClients = count;
    return this;
  }

  /** Sets how many sketches are kept open, which is otherwise 4,096. A store may have far more. */
  public ServerOptions maxOpenSketches(int count) {
    requirePositive("the number of open sketches", count);
    this.maxOpenSketches = count;
    return this;
  }

  private static void requirePositive(String what, long value) {
    if (value < 1) {
      throw new IllegalArgumentException(what + " must be positive");
    }
  }
}
