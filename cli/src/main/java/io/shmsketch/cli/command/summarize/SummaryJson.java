package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.shmsketch.cli.command.summarize.Summary.Frequent;
import io.shmsketch.cli.report.JsonReport;
import io.shmsketch.cli.text.Escapes;
import java.io.IOException;
import java.util.Arrays;

/** Lays out a summary for programs. */
final class SummaryJson {
  private SummaryJson() {}

  static String of(Summary summary) {
    return JsonReport.line(json -> write(summary, json));
  }

  private static void write(Summary summary, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("records", summary.records());
    json.writeNumberField("distinct", summary.distinct());
    json.writeNumberField("distinctError", summary.distinctError());
    json.writeArrayFieldStart("top");
    for (Frequent entry : summary.top()) {
      write(entry, json);
    }
    json.writeEndArray();
    Summary.Numeric numeric = summary.numeric();
    if (numeric != null) {
      json.writeNumberField("numbers", numeric.values().count());
      JsonReport.writeQuantiles(numeric.quantiles(), json);
    }
    json.writeEndObject();
  }

  /** JSON cannot hold bytes that are not UTF-8, so such a key is spelled as reports spell it. */
  private static void write(Frequent entry, JsonGenerator json) throws IOException {
    String key = new String(entry.key(), UTF_8);
    boolean text = Arrays.equals(key.getBytes(UTF_8), entry.key());
    json.writeStartObject();
    json.writeStringField("key", text ? key : Escapes.escape(entry.key(), 0, entry.key().length));
    if (!text) {
      json.writeBooleanField("escaped", true);
    }
    json.writeNumberField("count", entry.count());
    json.writeNumberField("error", entry.error());
    json.writeEndObject();
  }
}
