package io.shmsketch.cli.report;

import io.shmsketch.Health;
import io.shmsketch.cli.report.Inspection.Measurement;
import io.shmsketch.store.Commit;
import java.time.Instant;
import java.util.List;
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

  public static String of(List<Inspection> inspections) {
    return of(inspections, Optional.empty());
  }

  public static String of(List<Inspection> inspections, Optional<Commit> commit) {
    StringBuilder text = new StringBuilder(heading("readable", "1 if the file could be read."));
    for (Inspection inspection : inspections) {
      text.append(sample("readable", nameOf(inspection), inspection.measurement() == null ? 0 : 1));
    }
    for (Gauge gauge : GAUGES) {
      text.append(heading(gauge.name, gauge.help));
      for (Inspection inspection : inspections) {
        Measurement found = inspection.measurement();
        if (found != null) {
          Labels labels = nameOf(inspection).with("type", found.spec().typeName());
          gauge
              .value
              .apply(found)
              .ifPresent(value -> text.append(sample(gauge.name, labels, value)));
        }
      }
    }
    if (commit.isPresent()) {
      text.append(time("commit", "When the store last committed.", commit.get().time()));
      text.append(
          time(
              "durable_commit",
              "When the last commit was made that has reached the disk.",
              commit.get().durableTime()));
    }
    return text.toString();
  }

  private static String time(String of, String help, Instant time) {
    String name = of + "_timestamp_seconds";
    return heading(name, help) + sample(name, Labels.NONE, time.getEpochSecond());
  }

  private static int level(Health health) {
    return switch (health.status()) {
      case OK -> 0;
      case WARNING -> 1;
      case FAILING -> 2;
    };
  }

  private static String heading(String name, String help) {
    return "# HELP shmsketch_%1$s %2$s\n# TYPE shmsketch_%1$s gauge\n".formatted(name, help);
  }

  private static String sample(String name, Labels labels, Number value) {
    return "shmsketch_" + name + labels + " " + value + "\n";
  }

  private static Labels nameOf(Inspection inspection) {
    return Labels.NONE.with("name", inspection.nameBytes());
  }
}
