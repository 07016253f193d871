package io.shmsketch.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.exact.CounterMap;
import io.shmsketch.exact.ExactSet;
import io.shmsketch.store.SketchStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.agrona.CloseHelper;
import org.agrona.concurrent.CachedEpochClock;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Counts the views of each page. A record's key is the id of a click, and its value the page. */
public final class ClickCounter implements ConsumerRebalanceListener {
  private static final Duration COMMIT_EVERY = Duration.ofSeconds(1);
  private static final Duration REPEATS_WITHIN = Duration.ofHours(1);
  private static final int MAX_BYTES = 256;

  private final Consumer<byte[], byte[]> consumer;
  private final Path live;
  private final Path saved;
  private final Map<TopicPartition, Partition> owned = new HashMap<>();

  private ClickCounter(Consumer<byte[], byte[]> consumer, Path live, Path saved) {
    this.consumer = consumer;
    this.live = live;
    this.saved = saved;
  }

  /** Takes the two directories, and then Kafka's settings as NAME=VALUE. */
  public static void main(String[] args) throws IOException {
    Properties config = new Properties();
    config.put("group.id", "click-counter");
    config.put("enable.auto.commit", "false"); // The store knows the offset.
    config.put("auto.offset.reset", "none"); // Records that Kafka has dropped are an error.
    config.put("isolation.level", "read_committed");
    for (String setting : List.of(args).subList(2, args.length)) {
      config.put(setting.replaceFirst("=.*", ""), setting.replaceFirst(".*?=", ""));
    }
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (Consumer<byte[], byte[]> consumer = new KafkaConsumer<>(config, bytes, bytes)) {
      new ClickCounter(consumer, Path.of(args[0]), Path.of(args[1])).run();
    }
  }

  private void run() throws IOException {
    consumer.subscribe(List.of("clicks"), this);
    try {
      while (true) {
        for (TopicPartition waiting : consumer.paused()) {
          tryToResume(waiting);
        }
        long due = System.nanoTime() + COMMIT_EVERY.toNanos();
        while (System.nanoTime() - due < 0) {
          for (ConsumerRecord<byte[], byte[]> click : consumer.poll(Duration.ofMillis(100))) {
            TopicPartition source = new TopicPartition(click.topic(), click.partition());
            Objects.requireNonNull(owned.get(source)).count(click);
          }
        }
        for (Partition partition : owned.values()) {
          partition.commit();
        }
      }
    } finally {
      // A failure may have left a record half counted. Closing the consumer revokes its partitions,
      // and that must not commit them.
      CloseHelper.quietCloseAll(owned.values());
      owned.clear();
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    if (!partitions.isEmpty()) { // To Kafka, an empty list means all.
      consumer.seekToBeginning(partitions);
      consumer.pause(partitions);
    }
  }

  /** This is also called for partitions that were lost. Their stores are ours until we close. */
  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    for (TopicPartition revoked : partitions) {
      try (Partition partition = owned.remove(revoked)) {
        if (partition != null) {
          partition.commit();
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The last owner may not have noticed the rebalance yet. Its partition waits until it has. */
  private void tryToResume(TopicPartition source) throws IOException {
    SketchStore store;
    try {
      store = SketchStore.resume(live.resolve(source.toString()), saved.resolve(source.toString()));
    } catch (FileSystemException refused) {
      System.err.println(source + " waits: " + refused.getMessage());
      return;
    }
    Partition partition = new Partition(store);
    owned.put(source, partition);
    if (partition.next > 0) {
      consumer.seek(source, partition.next);
    }
    consumer.resume(List.of(source));
  }

  /** The sketches of one partition, and the offset of the first record that they do not hold. */
  private static final class Partition implements AutoCloseable {
    private final SketchStore store;
    private final CachedEpochClock time = new CachedEpochClock();
    private final ExactSet seen;
    private final CounterMap views;
    private long next;

    Partition(SketchStore store) throws IOException {
      this.store = store;
      var recent = ExactSet.spec(100_000, REPEATS_WITHIN, MAX_BYTES).textKeys().onEventTime();
      seen = store.openOrCreate("seen", recent).withClock(time);
      views = store.openOrCreate("views", CounterMap.spec(1000, MAX_BYTES).textKeys());
      String position = new String(store.position(), UTF_8);
      next = position.isEmpty() ? 0 : Long.parseLong(position);
    }

    void count(ConsumerRecord<byte[], byte[]> click) {
      time.update(click.timestamp());
      if (!fits(click.key()) || !fits(click.value())) {
        views.addAndGet("(bad record)", 1);
      } else if (seen.add(click.key())) {
        views.addAndGet(click.value(), 1);
      }
      next = click.offset() + 1;
    }

    private static boolean fits(byte[] field) {
      return field != null && field.length <= MAX_BYTES;
    }

    void commit() throws IOException {
      var unused = store.commit(Long.toString(next).getBytes(UTF_8));
    }

    @Override
    public void close() {
      store.close();
    }
  }
}
