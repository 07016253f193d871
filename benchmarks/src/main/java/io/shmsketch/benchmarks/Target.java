package io.shmsketch.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A goal: {@code ours} is to be {@code ratio} times as fast as {@code peer}. A ratio below 1 allows
 * it to be that much slower.
 */
record Target(String ours, String peer, double ratio) {
  static final String COMMAND = "The command";
  static final String AWK = "awk '!seen[$0]++'";
  static final String FLOOR = ": floor";
  private static final String IN = ", in cache";
  private static final String OUT = ", out of cache";

  static List<Target> all() {
    double windowed = 1.0 / (2 * (CountingCases.SLICES + 1));
    List<Target> all = new ArrayList<>();
    all.add(against("Bloom lookup" + IN, "DataSketches", 4));
    all.add(against("Bloom lookup" + OUT, "DataSketches", 2));
    all.add(against("Bloom lookup" + IN, "Guava", 8));
    all.add(against("Bloom lookup" + IN, "FastFilter", 1.2));
    all.addAll(atBothSizes("Bloom add", "Bloom add", "DataSketches", 2));
    all.addAll(atBothSizes("Bloom add", "Bloom add", "Guava", 5));
    all.addAll(atBothSizes("Bloom batch lookup", "Bloom lookup", "FastFilter", 2));
    all.add(new Target("Bloom batch add" + OUT, "Bloom add" + OUT + ": FastFilter", 1.2));
    for (String operation :
        List.of(
            "Counting Bloom add",
            "Counting Bloom lookup",
            "Counting Bloom remove",
            "Cuckoo lookup")) {
      all.addAll(atBothSizes(operation, operation, "FastFilter", 2));
    }
    all.addAll(atBothSizes("Cuckoo add", "Cuckoo add", "FastFilter", 1));
    for (String operation : List.of("add", "estimate")) {
      String single = "Count-Min " + operation;
      all.addAll(atBothSizes(single, single, "DataSketches", 4));
      all.addAll(atBothSizes(single, single, "Spark", 1));
      all.add(new Target("Count-Min batch " + operation + OUT, single + OUT + ": Spark", 2));
    }
    all.add(against("HyperLogLog add", "DataSketches", 2));
    all.add(against("HyperLogLog add", "hash4j", 2));
    all.add(against("Heavy hitters add", "stream-lib", 4));
    all.add(new Target("Stream-Summary batch add", "Heavy hitters add: stream-lib", 1));
    all.add(against("Sorted set score", "ConcurrentSkipListMap", 4));
    all.add(against("Sorted set range start", "ConcurrentSkipListMap", 1));
    all.add(against("Sorted set update", "pipelined Redis", 2));
    all.add(new Target("Sorted set batch update", "Sorted set update: pipelined Redis", 2));
    for (String operation : List.of("Bloom add", "Cuckoo add", "Count-Min add")) {
      all.add(new Target(operation + IN, "Round trip: Redis", 100));
      all.add(new Target(operation + OUT, "Round trip: Redis", 100));
    }
    all.add(new Target("HyperLogLog add", "Round trip: Redis", 100));
    all.add(new Target("Floor: hash, two processes", "Floor: hash, one process", 1.8));
    all.add(new Target("Bloom lookup, two processes", "Bloom lookup, one process", 1.8));
    all.add(new Target("Bloom add, two processes", "Bloom add, one process", 1.6));
    all.add(new Target("Count-Min add, two processes", "Count-Min add, one process", 1.6));
    for (String filter : List.of("default filter", "filter sized for 1e-3")) {
      all.add(
          new Target(
              Result.name(COMMAND, "dedup, " + filter, "ms"), Result.name(COMMAND, AWK, "ms"), 5));
      all.add(
          new Target(
              Result.name(COMMAND, "dedup, " + filter, "MB"), Result.name(COMMAND, AWK, "MB"), 10));
    }
    all.add(new Target("Windowed Count-Min add", "Count-Min add" + IN, 1.0 / 3));
    all.add(new Target("Windowed HyperLogLog add", "HyperLogLog add", 1.0 / 3));
    all.add(new Target("Windowed Bloom add", "Bloom add" + IN, windowed));
    all.add(new Target("Windowed Bloom lookup", "Bloom lookup" + IN, windowed));
    all.add(new Target("Windowed Count-Min estimate", "Count-Min estimate" + IN, windowed));
    all.add(new Target("Open a filter for 1000000000 keys", "Open a filter for 1000 keys", 0.5));
    return all;
  }

  String name() {
    return ours.replace(COMMAND + " | ", "").replace(" | ", ", ");
  }

  /** Returns the peer's name, or its whole case where that is the only name it has. */
  String peerName() {
    if (peer.startsWith(COMMAND)) {
      return "awk";
    }
    return peer.startsWith("Round trip")
        ? "Redis round trip"
        : peer.substring(peer.indexOf(':') + 1).strip();
  }

  /**
   * Returns the case that is the floor of ours, if there is one. A batch's is that of its reads.
   */
  String floor() {
    return ours.replaceFirst("Count-Min batch \\w+", "Count-Min estimate") + FLOOR;
  }

  private static Target against(String ours, String peer, double ratio) {
    return new Target(ours, ours + ": " + peer, ratio);
  }

  private static List<Target> atBothSizes(String ours, String theirs, String peer, double ratio) {
    return Stream.of(IN, OUT)
        .map(size -> new Target(ours + size, theirs + size + ": " + peer, ratio))
        .toList();
  }
}
