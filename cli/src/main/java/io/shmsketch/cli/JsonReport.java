package io.shmsketch.cli;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.shmsketch.Statistics;
import java.time.Instant;
import java.util.List;

/** Readings for programs, each report on one line. */
final class JsonReport {
  private JsonReport() {}

  static String of(Reading reading) {
    return object(reading) + "\n";
  }

  static String array(List<Reading> readings) {
    JsonArray array = new JsonArray();
    readings.forEach(reading -> array.add(object(reading)));
    return array + "\n";
  }

  private static JsonObject object(Reading reading) {
    JsonObject json = new JsonObject();
    json.addProperty("name", reading.name());
    json.addProperty("file", reading.file().toString());
    Reading.Measurement found = reading.measurement();
    if (found == null) {
      json.addProperty("health", "unreadable");
      json.addProperty("advice", reading.problem());
      return json;
    }
    JsonObject parameters = new JsonObject();
    found.spec().parameters().forEach(parameters::addProperty);
    Statistics statistics = found.statistics();
    json.addProperty("type", found.spec().typeName());
    json.addProperty("keys", Reading.word(found.spec().keyType()));
    json.add("parameters", parameters);
    json.addProperty("bytes", found.bytes());
    json.addProperty("snapshotTime", found.snapshotTime().map(Instant::toString).orElse(null));
    json.addProperty("count", statistics.count());
    json.addProperty("fill", statistics.fill());
    json.addProperty("error", statistics.error());
    json.addProperty("health", Reading.word(statistics.health().status()));
    json.addProperty("advice", statistics.health().advice());
    return json;
  }
}
