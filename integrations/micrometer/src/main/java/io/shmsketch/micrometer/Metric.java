package io.shmsketch.micrometer;

/** The gauges of {@link StoreMetrics}. Those about health have the names that the command uses. */
enum Metric {
  READABLE("readable", "1 if the file could be read"),
  HEALTH("health", "0 if the sketch is ok, 1 for a warning, and 2 if it is failing"),
  ITEMS("items", "The keys that the sketch holds, or the weight or values that it has counted"),
  FILL("fill.ratio", "The share of the sketch that is in use"),
  ERROR("error.ratio", "The current error, such as a filter's false-positive rate"),
  SIZE("size.bytes", "The size of the sketch"),
  LEFT_OUT("left.out.keys", "The keys that have no gauges, because of the limit on them"),
  VALUE("value", "A key's count, a number of distinct keys, or a number of values"),
  QUANTILE("quantile", "A quantile of the values");

  final String id;
  final String description;

  Metric(String id, String description) {
    this.id = "shmsketch." + id;
    this.description = description;
  }
}
