package io.shmsketch.examples;

import io.shmsketch.chronicle.ChronicleSketches;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.MappedBytes;

/**
 * Shows that a program built on Chronicle and a program that uses a store can share one filter. One
 * process maps the file with Chronicle, the other opens it by name, and both add overlapping keys.
 * Each key is new to only one of them.
 */
public final class ChronicleAndStore {
  private static final int KEYS = 100_000;

  private ChronicleAndStore() {}

  public static void main(String[] args) throws IOException {
    if (args.length > 0) {
      addThroughChronicle(Path.of(args[0], "orders.sketch"));
      return;
    }
    try (Playground playground = new Playground()) {
      BloomFilter orders =
          playground.store.openOrCreate("orders", BloomFilter.spec(KEYS, 1e-9).textKeys());
      ChildJvm other = playground.start(ChronicleAndStore.class, 0);
      long mine = IntStream.range(0, KEYS * 2 / 3).filter(i -> orders.add("order-" + i)).count();
      List<String> printed =
          other.finish().lines().toList(); // after any of Chronicle's own warnings
      long theirs = Long.parseLong(printed.get(printed.size() - 1));
      try (BloomFilter reopened =
          SketchFile.at(playground.directory.resolve("orders.sketch"))
              .openReadOnly(BloomFilter.class)) {
        long present =
            IntStream.range(0, KEYS).filter(i -> reopened.mightContain("order-" + i)).count();
        System.out.printf(
            "%d keys, %d reported as new by one or the other, %d present%n",
            KEYS, mine + theirs, present);
      }
    }
  }

  private static void addThroughChronicle(Path file) throws IOException {
    try (MappedBytes mapped = MappedBytes.singleMappedBytes(file.toFile(), Files.size(file));
        BloomFilter orders = ChronicleSketches.attach(mapped, 0, BloomFilter.class)) {
      Bytes<?> key = Bytes.allocateElasticDirect(32);
      long fresh = 0;
      for (int i = KEYS / 3; i < KEYS; i++) {
        key.clear().append("order-").append(i);
        fresh +=
            orders.add(key, key.readPosition(), key.readRemaining(), ChronicleSketches.KEYS)
                ? 1
                : 0;
      }
      key.releaseLast();
      System.out.println(fresh);
    }
  }
}
