package io.shmsketch.cli.command.summarize;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.shmsketch.cli.command.summarize.Summary.Frequent;
import io.shmsketch.cli.report.JsonReport;
import io.shmsketch.cli.text.Escapes;
import io.shmsketch.cli.text.Numbers;
import java.io.IOException;
import java.util.Arrays;

/** Lays out a summary for programs. */
final class SummaryJson {
  private SummaryJson() {}

  static String of(Summary summary) {
    return JsonReport.line(json -> writeObject(summary, json));
  }

  static String of(Grouped grouped) {
    return JsonReport.line(json -> writeObject(grouped, json));
  }

  private static void writeObject(Grouped grouped, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeNumberField("records", grouped.records());
    json.writeArrayFieldStart("groups");
    for (Grouped.Row row : grouped.rows()) {
      json.writeStartObject();
      writeKey("group", row.group(), json);
      writeMembers(row.summary(), json);
      json.writeEndObject();
    }
    json.writeEndArray();
    if (grouped.leftOut().records() > 0) {
      json.writeFieldName("leftOut");
      writeObject(grouped.leftOut().withoutNumbers(), json);
    }
    json.writeEndObject();
  }

  private static void writeObject(Summary summary, JsonGenerator json) throws IOException {
    json.writeStartObject();
    writeMembers(summary, json);
    json.writeEndObject();
  }

  private static void writeMembers(Summary summary, JsonGenerator json) throws IOException {
    json.writeNumberField("records", summary.records());
    json.writeNumberField("distinct", summary.distinct());
    json.writeNumberField("distinctError", summary.distinctError());
    json.writeArrayFieldStart("top");
    for (Frequent entry : summary.top()) {
      json.writeStartObject();
      writeKey("key", entry.key(), json);
      json.writeNumberField("count", entry.count());
      json.writeNumberField("error", entry.error());
      json.writeEndObject();
    }
    json.writeEndArray();
    Summary.Numeric numeric = summary.numeric();
    if (numeric == null) {
      return;
    }
    json.writeNumberField("numbers", numeric.spread().count());
    JsonReport.writeQuantiles(numeric.quantiles(), Numbers::print, json);
    if (numeric.resolution() > 0) {
      json.writeNumberField("quantileError", 1 / (double) numeric.resolution());
    }
  }

  /** JSON cannot hold bytes that are not UTF-8, so such a key is spelled as reports spell it. */
  private static void writeKey(String member, byte[] key, JsonGenerator json) throws IOException {
    String decoded = new String(key, UTF_8);
    boolean text = Arrays.equals(decoded.getBytes(UTF_8), key);
    json.writeStringField(member, text ? decoded : Escapes.escape(key, 0, key.length));
    if (!text) {
      json.writeBooleanField("escaped", true);
    }
  }
}
