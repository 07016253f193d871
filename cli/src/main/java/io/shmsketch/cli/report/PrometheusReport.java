package io.shmsketch.cli.report;

import io.shmsketch.Health;
import io.shmsketch.cli.report.Inspection.Measurement;
import io.shmsketch.store.Commit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Lays out what {@code info} found in Prometheus's text exposition format. */
public final class PrometheusReport {
  private record Gauge(String name, String help, Function<Measurement, Optional<Number>> value) {}

  private static final List<Gauge> GAUGES =
      List.of(
          new Gauge(
              "health",
              "0 if the sketch is ok, 1 for a warning, and 2 if it is failing.",
              found -> Optional.of(level(found.statistics().health()))),
          new Gauge(
              "items",
              "The keys that the sketch holds, or the weight or values that it has counted.",
              found -> Optional.of(found.statistics().count())),
          new Gauge(
              "fill_ratio",
              "The share of the sketch that is in use.",
              found -> Optional.of(found.statistics().fill())),
          new Gauge(
              "error_ratio",
              "The current error, such as a filter's false-positive rate.",
              found -> Optional.of(found.statistics().error())),
          new Gauge("size_bytes", "The size of the sketch.", found -> Optional.of(found.bytes())),
          new Gauge(
              "snapshot_timestamp_seconds",
              "When the snapshot was taken, if the file is one.",
              found -> found.snapshotTime().map(time -> time.getEpochSecond())));

  private PrometheusReport() {}

  public static String of(List<Inspection> inspections, Optional<Commit> commit) {
    StringBuilder text = new StringBuilder();
    families(inspections, commit).forEach((name, family) -> family.appendTo(text, name));
    return text.toString();
  }

  /** Returns the gauges by name. */
  static Map<String, Family> families(List<Inspection> inspections, Optional<Commit> commit) {
    Map<String, Family> families = new LinkedHashMap<>();
    Family readable = gauge(families, "readable", "1 if the file could be read.");
    for (Inspection inspection : inspections) {
      readable.add(nameOf(inspection), inspection.measurement() == null ? 0 : 1);
    }
    for (Gauge gauge : GAUGES) {
      Family family = gauge(families, gauge.name, gauge.help);
      for (Inspection inspection : inspections) {
        Measurement found = inspection.measurement();
        if (found != null) {
          Labels labels = nameOf(inspection).with("type", found.spec().typeName());
          gauge.value.apply(found).ifPresent(value -> family.add(labels, value));
        }
      }
    }
    if (commit.isPresent()) {
      gauge(families, "commit_timestamp_seconds", "When the store last committed.")
          .add(Labels.NONE, commit.get().time().getEpochSecond());
      gauge(
              families,
              "durable_commit_timestamp_seconds",
              "When the last commit on the disk was made.")
          .add(Labels.NONE, commit.get().durableTime().getEpochSecond());
    }
    return families;
  }

  private static int level(Health health) {
    return switch (health.status()) {
      case OK -> 0;
      case WARNING -> 1;
      case FAILING -> 2;
    };
  }

  private static Family gauge(Map<String, Family> families, String name, String help) {
    return families.computeIfAbsent("shmsketch_" + name, absent -> new Family("gauge", help));
  }

  static Labels nameOf(Inspection inspection) {
    return Labels.NONE.with("name", inspection.nameBytes());
  }
}
