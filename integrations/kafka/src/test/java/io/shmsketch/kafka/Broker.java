package io.shmsketch.kafka;

import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;

/** A real Kafka broker in a JVM of its own, which listens only on loopback. */
final class Broker implements AutoCloseable {
  private static final String CONFIG =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
      controller.quorum.voters=1@%2$s
      controller.listener.names=CONTROLLER
      log.dirs=%3$s
      log.retention.ms=-1
      auto.create.topics.enable=false
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      log.cleaner.dedupe.buffer.size=2097152
      """;

  final String address;
  private final ChildJvm process;

  Broker(Path directory) throws IOException {
    String controller;
    try (ServerSocket first = freePort();
        ServerSocket second = freePort()) {
      address = "127.0.0.1:" + first.getLocalPort();
      controller = "127.0.0.1:" + second.getLocalPort();
    }
    Path config = directory.resolve("broker.properties");
    Files.writeString(config, CONFIG.formatted(address, controller, directory.resolve("log")));
    process = ChildJvm.start(List.of("-XX:TieredStopAtLevel=1", "-Xmx512m"), Broker.class, config);
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  public static void main(String[] args) {
    ChildJvm.exitWithParent();
    String[] format = {"format", "--config", args[0], "--cluster-id=" + Uuid.randomUuid()};
    StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream()));
    Kafka.main(args);
  }

  void requireAlive() {
    process.requireAlive();
  }

  @Override
  public void close() {
    process.close();
  }
}
