package io.shmsketch.cli.kind;

/** What a command can do with each record of its input. */
public enum Verb {
  ADD("add needs a sketch that takes keys; a rate-limiter takes filter"),
  ADD_WEIGHTED("--weighted needs a sketch that counts"),
  INCREMENT("--increment needs a sorted-set or counters"),
  QUERY("it knows nothing of single keys; use count or quantile"),
  FILTER(
      "filter needs a Bloom, cuckoo or fuse filter, an exact-set, an exact-map, counters or a rate-limiter"),
  DEDUP("dedup needs a bloom or growing-bloom filter, or an exact-set"),
  REMOVE(
      "remove needs a counting-bloom, cuckoo, exact-set, exact-map, counters, rate-limiter or sorted-set");

  private final String needs;

  Verb(String needs) {
    this.needs = needs;
  }

  /** Returns why a sketch that has no operation for this does not suit. */
  public String needs() {
    return needs;
  }
}
