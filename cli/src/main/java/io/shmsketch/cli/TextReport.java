package io.shmsketch.cli;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Readings for people. */
final class TextReport {
  private static final int BAR_WIDTH = 10;

  private TextReport() {}

  static String of(SketchSpec<?> spec) {
    return describe(spec, spec.sizeInBytes());
  }

  static String of(Reading reading) {
    Reading.Measurement found = Objects.requireNonNull(reading.measurement());
    Statistics statistics = found.statistics();
    return field("file", reading.file())
        + describe(found.spec(), found.bytes())
        + found.snapshotTime().map(time -> field("snapshot time", time)).orElse("")
        + field("count", statistics.count())
        + field("fill", bar(statistics.fill()))
        + field("current error", error(statistics))
        + field("health", health(statistics.health()));
  }

  static String table(List<Reading> readings) {
    int width = readings.stream().mapToInt(reading -> reading.name().length()).reduce(4, Math::max);
    String row = "%-" + width + "s  %-18s  %10s  %13s  %-17s  %8s  %s\n";
    StringBuilder table =
        new StringBuilder(
            row.formatted("NAME", "TYPE", "SIZE", "COUNT", "FILL", "ERROR", "HEALTH"));
    for (Reading reading : readings) {
      Reading.Measurement found = reading.measurement();
      if (found == null) {
        table.append(
            row.formatted(reading.name(), "?", "", "", "", "", "unreadable: " + reading.problem()));
      } else {
        Statistics statistics = found.statistics();
        table.append(
            row.formatted(
                reading.name(),
                found.spec().typeName(),
                Numbers.bytes(found.bytes()),
                statistics.count(),
                bar(statistics.fill()),
                error(statistics),
                health(statistics.health())));
      }
    }
    return table.toString();
  }

  private static String describe(SketchSpec<?> spec, long bytes) {
    StringBuilder text = new StringBuilder(field("type", spec.typeName()));
    for (Parameter parameter : ((Spec<?>) spec).layout().parameters()) {
      if (parameter.asked()) {
        text.append(
            field(
                parameter.name(),
                parameter.value() instanceof Double real
                    ? Numbers.print(real)
                    : parameter.value()));
      }
    }
    return text
        + field("keys", Reading.word(spec.keyType()))
        + field("size", Numbers.bytes(bytes) + " (" + bytes + " bytes)")
        + field("accuracy", spec.accuracy());
  }

  private static String field(String name, Object value) {
    return "%-15s%s\n".formatted(name + ":", value);
  }

  private static String bar(double fill) {
    int full = (int) Math.round(Math.max(0, Math.min(1, fill)) * BAR_WIDTH);
    return String.format(
        Locale.ROOT, "[%s%s] %3.0f%%", "#".repeat(full), ".".repeat(BAR_WIDTH - full), 100 * fill);
  }

  private static String error(Statistics statistics) {
    return statistics.error() == 0 ? "0" : String.format(Locale.ROOT, "%.2g", statistics.error());
  }

  private static String health(Health health) {
    return Reading.word(health.status())
        + (health.advice().isEmpty() ? "" : ": " + health.advice());
  }
}
