package io.shmsketch.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.exact.CounterMap;
import io.shmsketch.store.SketchStore;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.DocExample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two consumers of the recipe read from a real broker, while clicks keep arriving. */
class KafkaRecipeTest {
  private static final int PARTITIONS = 4;
  private static final String GROUP = "click-counter";

  /** A click comes every second of event time, so ids expire many times over during the test. */
  private static final long START = Duration.ofDays(10_000).toMillis();

  private static final int EXPIRED_AFTER_CLICKS = 5000;

  @TempDir Path directory;
  private final Path memory = Directories.createInMemory();
  private final Path live = memory.resolve("live");
  private final List<ChildJvm> running = new ArrayList<>();

  private final SplittableRandom random = new SplittableRandom(1);
  private final Map<String, Long> cleanPass = new HashMap<>();
  private final long[] sent = new long[PARTITIONS];
  private int clicks;

  private Broker broker;
  private Admin admin;
  private Producer<String, String> producer;

  KafkaRecipeTest() throws IOException {}

  @AfterEach
  void stopEverything() throws IOException {
    running.forEach(ChildJvm::close);
    if (broker != null) {
      producer.close(Duration.ZERO);
      admin.close(Duration.ZERO);
      broker.close();
    }
    Directories.delete(memory);
  }

  @Test
  void thePageShowsTheClassThatIsTested() throws IOException {
    String source = Files.readString(Path.of("src/main/java/io/shmsketch/kafka/ClickCounter.java"));
    assertThat(DocExample.ofKind("java kafka"))
        .extracting(DocExample::code)
        .containsExactly(source.replaceFirst("package .*\n\n", ""));
  }

  @Test
  @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void killsRebalancesAndALostTmpfsLeaveTheTotalsOfOneCleanPass() throws Exception {
    startBroker();
    ChildJvm first = startConsumer();
    ChildJvm second = startConsumer();
    awaitWorkBy(2);

    kill(first); // The second takes over its partitions.
    awaitWorkBy(1);
    ChildJvm third = startConsumer(); // The second hands some back.
    awaitWorkBy(2);

    second.stop(); // The third is given partitions whose stores the second still owns.
    sendUntil(() -> hasMembers(1));
    while (!third.readLine().contains("another process has resumed")) {
      third.requireAlive();
    }
    second.resume();
    awaitWorkBy(2);

    kill(second);
    kill(third);
    Directories.delete(live);
    startConsumer();
    startConsumer();
    awaitWorkBy(2);

    while (!Arrays.equals(positions(), sent)) {
      pause();
    }
    assertThat(clicks).isGreaterThan(2 * EXPIRED_AFTER_CLICKS);
    assertThat(totals()).isEqualTo(cleanPass);
  }

  private void startBroker() throws Exception {
    broker = new Broker(directory);
    Map<String, Object> config = Map.of("bootstrap.servers", broker.address);
    admin = Admin.create(config);
    producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    var created = admin.createTopics(List.of(new NewTopic("clicks", PARTITIONS, (short) 1))).all();
    while (!created.isDone()) {
      pause();
    }
    created.get();
  }

  private ChildJvm startConsumer() throws IOException {
    ChildJvm consumer =
        ChildJvm.start(
            Child.class,
            live,
            directory.resolve("saved"),
            "bootstrap.servers=" + broker.address,
            "session.timeout.ms=3000",
            "heartbeat.interval.ms=300");
    running.add(consumer);
    return consumer;
  }

  /** Kills a consumer while its stores hold records that it has not committed. */
  private void kill(ChildJvm consumer) throws Exception {
    long until = System.nanoTime() + Duration.ofMillis(400).toNanos();
    sendUntil(() -> System.nanoTime() > until);
    consumer.close();
    running.remove(consumer);
  }

  /** Waits until the group has so many members, and every partition has committed anew. */
  private void awaitWorkBy(int members) throws Exception {
    sendUntil(() -> hasMembers(members));
    long[] due = sent.clone();
    sendUntil(
        () -> {
          long[] now = positions();
          return IntStream.range(0, PARTITIONS).allMatch(i -> now[i] > due[i]);
        });
  }

  private boolean hasMembers(int count) throws InterruptedException {
    try {
      ConsumerGroupDescription group =
          admin.describeConsumerGroups(List.of(GROUP)).all().get().get(GROUP);
      return group.groupState() == GroupState.STABLE && group.members().size() == count;
    } catch (ExecutionException noGroupYet) {
      return false;
    }
  }

  private void sendUntil(Callable<Boolean> done) throws Exception {
    while (!done.call()) {
      for (int i = 0; i < 100; i++) {
        sendClick();
      }
      pause();
    }
  }

  /**
   * An id comes back long after it has expired. Some clicks are also sent again soon after. Bad
   * records pass no check for repeats, so their count shows any record that is applied twice.
   */
  private void sendClick() {
    int id = clicks++ % EXPIRED_AFTER_CLICKS;
    String page = "/page/" + random.nextInt(20);
    send(id % PARTITIONS, "click-" + id, page);
    cleanPass.merge(page, 1L, Long::sum);
    if (random.nextInt(4) == 0) {
      int repeat = (clicks - 1 - random.nextInt(Math.min(clicks, 1000))) % EXPIRED_AFTER_CLICKS;
      send(repeat % PARTITIONS, "click-" + repeat, page);
    }
    if (random.nextInt(10) == 0) {
      send(id % PARTITIONS, random.nextBoolean() ? null : "x".repeat(300), page);
      cleanPass.merge("(bad record)", 1L, Long::sum);
    }
  }

  private void send(int partition, String id, String page) {
    var unused =
        producer.send(new ProducerRecord<>("clicks", partition, START + clicks * 1000L, id, page));
    sent[partition]++;
  }

  private void pause() throws InterruptedException {
    broker.requireAlive();
    running.forEach(ChildJvm::requireAlive);
    Thread.sleep(50);
  }

  private long[] positions() throws IOException {
    long[] positions = new long[PARTITIONS];
    for (int i = 0; i < PARTITIONS; i++) {
      if (Files.isDirectory(live.resolve("clicks-" + i))) {
        try (SketchStore store = SketchStore.openReadOnly(live.resolve("clicks-" + i))) {
          positions[i] =
              store
                  .lastCommit()
                  .map(last -> "0" + new String(last.position(), UTF_8))
                  .map(Long::valueOf)
                  .orElse(0L);
        }
      }
    }
    return positions;
  }

  private Map<String, Long> totals() throws IOException {
    Map<String, Long> totals = new HashMap<>();
    for (int i = 0; i < PARTITIONS; i++) {
      try (SketchStore store = SketchStore.openReadOnly(live.resolve("clicks-" + i))) {
        store
            .open("views", CounterMap.class)
            .forEach((page, count) -> totals.merge(page.asString(), count, Long::sum));
      }
    }
    return totals;
  }

  /** The recipe, in a JVM that ends with the test's. */
  static final class Child {
    private Child() {}

    public static void main(String[] args) throws IOException {
      ChildJvm.exitWithParent();
      ClickCounter.main(args);
    }
  }
}
