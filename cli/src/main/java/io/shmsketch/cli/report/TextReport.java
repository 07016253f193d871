package io.shmsketch.cli.report;

import io.shmsketch.Health;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.store.Commit;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Lays out a spec, or what {@code info} found, as fields or as a table for people. */
public final class TextReport {
  private static final int BAR_WIDTH = 10;
  private static final MathContext SHOWN_DIGITS = new MathContext(4);

  private TextReport() {}

  public static String of(SketchSpec<?> spec) {
    return describe(spec, spec.sizeInBytes());
  }

  public static String of(Inspection inspection, Optional<Commit> commit) {
    Inspection.Measurement found = Objects.requireNonNull(inspection.measurement());
    Statistics statistics = found.statistics();
    return field("file", Escapes.escape(inspection.file().toString()))
        + describe(found.spec(), found.bytes())
        + found.snapshotTime().map(time -> field("snapshot time", time)).orElse("")
        + field("count", statistics.count())
        + field("fill", bar(statistics.fill()))
        + field("current error", error(statistics))
        + field("health", health(statistics.health()))
        + commit.map(TextReport::describe).orElse("")
        + distribution(found);
  }

  private static String describe(Commit commit) {
    byte[] position = commit.position();
    return field(
            "position",
            position.length == 0 ? "(empty)" : Escapes.escape(position, 0, position.length))
        + field("last commit", withAge(commit.time()))
        + field("on the disk", withAge(commit.durableTime()));
  }

  private static String withAge(Instant time) {
    long seconds = Math.max(0, Duration.between(time, Instant.now()).toSeconds());
    return Numbers.grouped(seconds) + " s ago, at " + time;
  }

  private static String distribution(Inspection.Measurement found) {
    Distribution values = found.values();
    if (values == null) {
      return "";
    }
    Map<Double, Double> quantiles = found.quantiles();
    quantiles.replaceAll((q, value) -> new BigDecimal(value).round(SHOWN_DIGITS).doubleValue());
    return "\n" + Chart.quantiles(quantiles) + "\n" + Chart.histogram(values);
  }

  public static String table(List<Inspection> inspections, Optional<Commit> commit) {
    int width =
        inspections.stream()
            .mapToInt(inspection -> nameOf(inspection).length())
            .reduce(4, Math::max);
    int typeWidth =
        inspections.stream()
            .map(Inspection::measurement)
            .mapToInt(found -> found == null ? 0 : found.spec().typeName().length())
            .reduce(18, Math::max);
    String row = "%-" + width + "s  %-" + typeWidth + "s  %10s  %13s  %-17s  %8s  %s\n";
    StringBuilder table =
        new StringBuilder(
            row.formatted("NAME", "TYPE", "SIZE", "COUNT", "FILL", "ERROR", "HEALTH"));
    for (Inspection inspection : inspections) {
      Inspection.Measurement found = inspection.measurement();
      if (found == null) {
        table.append(
            row.formatted(
                nameOf(inspection),
                "?",
                "",
                "",
                "",
                "",
                "unreadable: " + Escapes.printable(inspection.problem())));
      } else {
        Statistics statistics = found.statistics();
        table.append(
            row.formatted(
                nameOf(inspection),
                found.spec().typeName(),
                Numbers.bytes(found.bytes()),
                statistics.count(),
                bar(statistics.fill()),
                error(statistics),
                health(statistics.health())));
      }
    }
    return table + commit.map(last -> "\n" + describe(last)).orElse("");
  }

  private static String nameOf(Inspection inspection) {
    byte[] name = inspection.nameBytes();
    return Escapes.escape(name, 0, name.length);
  }

  private static String describe(SketchSpec<?> spec, long bytes) {
    Optional<SketchSpec<?>> inner = SketchMap.innerSpecOf(spec);
    String keys = Inspection.word(spec.keyType());
    return parameters("type", spec)
        + (inner.isEmpty()
            ? field("keys", keys)
            : field("groups", keys)
                + parameters("for each", inner.get())
                + field("keys", Inspection.word(inner.get().keyType())))
        + (spec.isSingleWriter() ? field("writers", "one at a time") : "")
        + field("size", Numbers.bytes(bytes) + " (" + bytes + " bytes)")
        + field("accuracy", spec.accuracy());
  }

  private static String parameters(String title, SketchSpec<?> spec) {
    StringBuilder text = new StringBuilder(field(title, spec.typeName()));
    spec.askedParameters()
        .forEach(
            (name, value) ->
                text.append(
                    field(name, value instanceof Double real ? Numbers.print(real) : value)));
    return text.toString();
  }

  private static String field(String name, Object value) {
    return "%-14s %s\n".formatted(name + ":", value);
  }

  private static String bar(double fill) {
    int full = (int) Math.round(Math.max(0, Math.min(1, fill)) * BAR_WIDTH);
    return String.format(
        Locale.US, "[%s%s] %3.0f%%", "#".repeat(full), ".".repeat(BAR_WIDTH - full), 100 * fill);
  }

  private static String error(Statistics statistics) {
    return statistics.error() == 0 ? "0" : String.format(Locale.US, "%.2g", statistics.error());
  }

  private static String health(Health health) {
    return Inspection.word(health.status())
        + (health.advice().isEmpty() ? "" : ": " + Escapes.printable(health.advice()));
  }
}
