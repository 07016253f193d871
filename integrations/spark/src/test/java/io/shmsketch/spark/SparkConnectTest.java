package io.shmsketch.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** Runs in a JVM that has the client of Spark Connect in place of Spark's engine. */
class SparkConnectTest {
  @Test
  void aBuildIsRefusedByNameBeforeAnyRequest() throws IOException {
    String classPath =
        Stream.concat(
                Stream.of("target/connect-client/*"),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(jar -> !jar.matches(".*/spark-(core|sql|sql-api|catalyst)_[^/]*jar")))
            .collect(Collectors.joining(File.pathSeparator));
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ChildJvm client =
            ChildJvm.start(
                List.of(
                    ChildJvm.java(),
                    "-cp",
                    classPath,
                    Client.class.getName(),
                    "" + silent.getLocalPort()))) {
      assertThat(client.finish()).contains("Spark Connect cannot build a sketch");
    }
  }

  static final class Client {
    public static void main(String[] args) {
      SparkSession spark = SparkSession.builder().remote("sc://127.0.0.1:" + args[0]).create();
      try {
        SparkSketches.build(spark.range(10), "id", HyperLogLog.spec(4));
      } catch (IllegalArgumentException refused) {
        System.out.println(refused.getMessage());
      }
      System.exit(0);
    }
  }
}
