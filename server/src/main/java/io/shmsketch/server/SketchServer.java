package io.shmsketch.server;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.shmsketch.server.internal.command.CommandTable;
import io.shmsketch.server.internal.dispatch.Dispatcher;
import io.shmsketch.server.internal.dispatch.Failures;
import io.shmsketch.server.internal.dispatch.Host;
import io.shmsketch.server.internal.dispatch.Loop;
import io.shmsketch.server.internal.keyspace.DirectoryWatch;
import io.shmsketch.server.internal.keyspace.Keyspace;
import io.shmsketch.server.internal.net.Clients;
import io.shmsketch.server.internal.net.Listeners;
import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Serves a store over the Redis protocol, while JVMs go on using its files directly. The server
 * keeps no data of its own: an update is in the store's files before its reply is sent, so killing
 * the server loses nothing that it has acknowledged.
 *
 * <p>One thread runs the commands. Another takes those that are long, a third writes checkpoints,
 * and a fourth watches the directory.
 */
public final class SketchServer implements AutoCloseable {
  private static final long UPKEEP_MILLIS = 100;

  /** How long stopping waits for a long command or a checkpoint. */
  private static final long STOP_MINUTES = 10;

  private final Path socket;
  private final byte @Nullable [] password;
  private final long startedNanos = System.nanoTime();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** What stopping must undo, latest first. */
  private final Deque<Step> undo;

  private final ServedStore served;
  private final ScheduledExecutorService saver;
  private final Loop loop;
  private final Keyspace keys;
  private final Dispatcher dispatcher;
  private final Clients clients;
  private final @Nullable InetSocketAddress address;
  private boolean tidying;
  private volatile boolean closing;

  private interface Step {
    void run() throws IOException;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the periodic tasks report their own failures
  private SketchServer(ServerOptions options, Deque<Step> undo) throws IOException {
    this.undo = undo;
    this.socket = options.socket;
    this.password = options.password;

    served = ServedStore.open(options.directory, options.snapshots);
    undo.push(served::close);
    if (options.snapshots != null) {
      served.restoreMissing();
      undo.push(served.store::checkpoint);
    }
    saver = Executors.newSingleThreadScheduledExecutor(threads("checkpoint"));
    undo.push(() -> finish(saver));
    ExecutorService worker = Executors.newSingleThreadExecutor(threads("worker"));
    undo.push(() -> finish(worker));
    EventLoopGroup group =
        new MultiThreadIoEventLoopGroup(1, threads("serve"), NioIoHandler.newFactory());
    undo.push(() -> group.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly());
    DirectoryWatch watch = new DirectoryWatch(options.directory);
    undo.push(watch::close);

    loop = new Loop(group.next());
    keys =
        new Keyspace(
            served.store, watch, served.permissions.access(), options.maxOpenSketches, worker);
    keys.upkeep().load(watch.list());
    recoverOrWarn();
    dispatcher = new Dispatcher(CommandTable.commands(), keys, new Services(), loop, worker);
    clients = new Clients(dispatcher, loop, password != null, options.maxClients);

    Listeners listeners = new Listeners(group, clients);
    address = options.address == null ? null : listeners.listen(options.address);
    listeners.listen(socket, served.permissions);
    OwnFile socketFile = OwnFile.at(socket);
    undo.push(socketFile::delete);

    threads("watch").newThread(() -> watch.run(new Changes())).start();
    group.scheduleWithFixedDelay(this::tidy, 0, UPKEEP_MILLIS, TimeUnit.MILLISECONDS);
    group.scheduleWithFixedDelay(
        () -> requireInPlace(served.lockFile, socketFile), 0, UPKEEP_MILLIS, TimeUnit.MILLISECONDS);
    if (options.snapshots != null) {
      long period = options.checkpointPeriod.toMillis();
      saver.scheduleWithFixedDelay(served::checkpointOrWarn, period, period, TimeUnit.MILLISECONDS);
    }
  }

  /**
   * Starts a server, and creates the store's directory if need be. Clients can connect once this
   * returns.
   *
   * @throws IllegalArgumentException if TCP is asked for with no password, and that is not waived
   * @throws IOException if another server has the store, or a socket cannot be opened
   */
  public static SketchServer start(ServerOptions options) throws IOException {
    if (options.address != null && options.password == null && !options.passwordWaived) {
      throw new IllegalArgumentException("TCP needs a password, unless that is waived");
    }
    Deque<Step> undo = new ArrayDeque<>();
    try {
      return new SketchServer(options, undo);
    } catch (IOException | RuntimeException e) {
      try {
        runAll(undo);
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  /** Returns the path of the Unix socket. */
  public Path socket() {
    return socket;
  }

  /** Returns the TCP address, if there is one. It has the real port, if port 0 was asked for. */
  public Optional<InetSocketAddress> address() {
    return Optional.ofNullable(address);
  }

  /**
   * Waits until the server has been closed.
   *
   * @throws IOException if it cannot go on, as when its socket or its store is removed; close it
   *     then
   */
  public void await() throws IOException, InterruptedException {
    try {
      stopped.get();
    } catch (ExecutionException e) {
      throw (IOException) Objects.requireNonNull(e.getCause());
    }
  }

  /**
   * Disconnects the clients and removes the socket. If there are snapshots, it then writes a last
   * checkpoint, and throws if that fails.
   */
  @Override
  public synchronized void close() throws IOException {
    closing = true;
    try {
      runAll(undo);
    } finally {
      stopped.complete(null);
    }
  }

  /** Runs every step, even after one has failed. */
  private static void runAll(Deque<Step> steps) throws IOException {
    try {
      while (!steps.isEmpty()) {
        steps.pop().run();
      }
    } finally {
      if (!steps.isEmpty()) {
        runAll(steps);
      }
    }
  }

  /** Without its files the server is out of reach, or not alone, so a new one had better start. */
  private void requireInPlace(OwnFile... files) {
    for (OwnFile file : files) {
      if (!file.isInPlace()) {
        fail(new NoSuchFileException(file.path().toString(), null, "it has been removed"));
      }
    }
  }

  private void fail(IOException cause) {
    if (!closing) {
      stopped.completeExceptionally(cause);
    }
  }

  /** Does the keyspace's upkeep, in as many turns as it takes. */
  private void tidy() {
    if (!tidying && !dispatcher.tidy()) {
      tidying = true;
      loop.later(
          () -> {
            tidying = false;
            tidy();
          });
    }
  }

  private static DefaultThreadFactory threads(String job) {
    return new DefaultThreadFactory("shmsketch-" + job);
  }

  private static void finish(ExecutorService executor) {
    executor.shutdown();
    try {
      executor.awaitTermination(STOP_MINUTES, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** One key that cannot be settled must not keep the others from being served. */
  private void recoverOrWarn() {
    try {
      keys.handovers().recover();
    } catch (IOException | RuntimeException e) {
      Failures.warn("a command that a kill cut short was left as it is: " + Failures.describe(e));
    }
  }

  private final class Changes implements DirectoryWatch.Listener {
    @Override
    public void changed(Set<String> names) {
      tidyAfter(() -> keys.upkeep().changed(names));
    }

    @Override
    public void listed(Set<String> names) {
      tidyAfter(() -> keys.upkeep().listed(names));
    }

    @Override
    public void failed(IOException cause) {
      fail(cause);
    }

    private void tidyAfter(Runnable change) {
      loop.later(
          () -> {
            change.run();
            tidy();
          });
    }
  }

  private final class Services implements Host {
    @Override
    public boolean hasPassword() {
      return password != null;
    }

    @Override
    public boolean isPassword(Bytes attempt) {
      return MessageDigest.isEqual(attempt.toArray(), password);
    }

    @Override
    public Map<String, Map<String, Object>> info() {
      String version = SketchServer.class.getPackage().getImplementationVersion();
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedNanos);
      Map<String, Map<String, Object>> info = new LinkedHashMap<>();
      info.put(
          "Server",
          Map.of(
              "shmsketch_version",
              Objects.requireNonNullElse(version, "unreleased"),
              "redis_mode",
              "standalone",
              "process_id",
              ProcessHandle.current().pid(),
              "tcp_port",
              address == null ? 0 : address.getPort(),
              "uptime_in_seconds",
              seconds));
      info.put("Clients", Map.of("connected_clients", clients.count()));
      info.put("Persistence", Map.of("loading", 0));
      info.put("Replication", Map.of("role", "master", "connected_slaves", 0));
      info.put("Cluster", Map.of("cluster_enabled", 0));
      return info;
    }

    @Override
    public Executor saver() {
      return saver;
    }

    @Override
    public void save() throws IOException {
      served.store.checkpoint();
    }
  }
}
