package io.shmsketch.cli.report;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.shmsketch.Statistics;
import io.shmsketch.cli.text.Escapes;
import java.time.Instant;
import java.util.List;

/** Lays out what {@code info} found as JSON for programs, each report on one line. */
public final class JsonReport {
  private JsonReport() {}

  public static String of(Inspection inspection) {
    return Escapes.printableJson(object(inspection).toString()) + "\n";
  }

  public static String array(List<Inspection> inspections) {
    JsonArray array = new JsonArray();
    inspections.forEach(inspection -> array.add(object(inspection)));
    return Escapes.printableJson(array.toString()) + "\n";
  }

  private static JsonObject object(Inspection inspection) {
    JsonObject json = new JsonObject();
    json.addProperty("name", inspection.name());
    json.addProperty("file", inspection.file().toString());
    Inspection.Measurement found = inspection.measurement();
    if (found == null) {
      json.addProperty("health", "unreadable");
      json.addProperty("advice", inspection.problem());
      return json;
    }
    JsonObject parameters = new JsonObject();
    found.spec().parameters().forEach(parameters::addProperty);
    Statistics statistics = found.statistics();
    json.addProperty("type", found.spec().typeName());
    json.addProperty("keys", Inspection.word(found.spec().keyType()));
    json.add("parameters", parameters);
    json.addProperty("bytes", found.bytes());
    json.addProperty("snapshotTime", found.snapshotTime().map(Instant::toString).orElse(null));
    json.addProperty("count", statistics.count());
    json.addProperty("fill", statistics.fill());
    json.addProperty("error", statistics.error());
    json.addProperty("health", Inspection.word(statistics.health().status()));
    json.addProperty("advice", statistics.health().advice());
    return json;
  }
}
