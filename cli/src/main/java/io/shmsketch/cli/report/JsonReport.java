package io.shmsketch.cli.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.Commit;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Lays out what {@code info} found as JSON for programs, each report on one line. */
public final class JsonReport {
  /** Writes one JSON value. */
  public interface Content {
    void write(JsonGenerator json) throws IOException;
  }

  private JsonReport() {}

  /** Returns a value as a line that is safe to print. */
  public static String line(Content content) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      content.write(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Escapes.printableJson(text.toString()) + "\n";
  }

  public static String of(Inspection inspection, Optional<Commit> commit) {
    return line(json -> write(inspection, commit, json));
  }

  public static String array(List<Inspection> inspections, Optional<Commit> commit) {
    return line(
        json -> {
          json.writeStartArray();
          for (Inspection inspection : inspections) {
            write(inspection, commit, json);
          }
          json.writeEndArray();
        });
  }

  /** Writes values by quantile as a field of the current object. */
  public static <V> void writeQuantiles(
      Map<Double, V> values, Function<V, String> speller, JsonGenerator json) throws IOException {
    json.writeObjectFieldStart("quantiles");
    for (Map.Entry<Double, V> quantile : values.entrySet()) {
      json.writeFieldName(Numbers.print(quantile.getKey()));
      json.writeNumber(speller.apply(quantile.getValue()));
    }
    json.writeEndObject();
  }

  private static void write(Inspection inspection, Optional<Commit> commit, JsonGenerator json)
      throws IOException {
    json.writeStartObject();
    json.writeStringField("name", inspection.name());
    json.writeStringField("file", inspection.file().toString());
    Inspection.Measurement found = inspection.measurement();
    if (found == null) {
      json.writeStringField("health", "unreadable");
      json.writeStringField("advice", inspection.problem());
    } else {
      Statistics statistics = found.statistics();
      write(found.spec(), json);
      if (found.spec().isSingleWriter()) {
        json.writeBooleanField("singleWriter", true);
      }
      json.writeNumberField("bytes", found.bytes());
      json.writeStringField(
          "snapshotTime", found.snapshotTime().map(Instant::toString).orElse(null));
      json.writeNumberField("count", statistics.count());
      json.writeNumberField("fill", statistics.fill());
      json.writeNumberField("error", statistics.error());
      json.writeStringField("health", Inspection.word(statistics.health().status()));
      json.writeStringField("advice", statistics.health().advice());
      if (found.values() != null) {
        writeQuantiles(found.quantiles(), Numbers::print, json);
      }
    }
    if (commit.isPresent()) {
      byte[] position = commit.get().position();
      json.writeObjectFieldStart("commit");
      json.writeStringField(
          "position", position.length == 0 ? "" : Escapes.escape(position, 0, position.length));
      json.writeStringField("time", commit.get().time().toString());
      json.writeStringField("durableTime", commit.get().durableTime().toString());
      json.writeEndObject();
    }
    json.writeEndObject();
  }

  private static void write(SketchSpec<?> spec, JsonGenerator json) throws IOException {
    json.writeStringField("type", spec.typeName());
    json.writeStringField("keys", Inspection.word(spec.keyType()));
    json.writeObjectFieldStart("parameters");
    for (Map.Entry<String, Number> parameter : spec.parameters().entrySet()) {
      json.writeFieldName(parameter.getKey());
      json.writeNumber(parameter.getValue().toString());
    }
    json.writeEndObject();
    Optional<SketchSpec<?>> inner = SketchMap.innerSpecOf(spec);
    if (inner.isPresent()) {
      json.writeObjectFieldStart("forEach");
      write(inner.get(), json);
      json.writeEndObject();
    }
  }
}
