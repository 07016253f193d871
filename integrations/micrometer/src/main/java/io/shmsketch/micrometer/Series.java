package io.shmsketch.micrometer;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tag;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Where a meter's values are in a store.
 *
 * @param sketch the name of the sketch, as Prometheus would name the meter
 * @param key the tags, in which a backslash precedes each {@code \}, {@code ,} and {@code =}
 */
record Series(String sketch, String key) {
  static Series of(Meter.Id id, @Nullable String unit, String suffix) {
    String name = id.getName().replaceAll("[^\\p{L}\\p{N}_]", "_");
    if (!suffix.isEmpty() && name.endsWith(suffix)) {
      name = name.substring(0, name.length() - suffix.length());
    }
    String ending = unit == null ? "" : "_" + unit.replaceAll("[^\\p{L}\\p{N}_]", "_");
    StringJoiner key = new StringJoiner(",");
    for (Tag tag : id.getTagsAsIterable()) {
      key.add(escape(tag.getKey()) + "=" + escape(tag.getValue()));
    }
    return new Series(name + (name.endsWith(ending) ? "" : ending) + suffix, key.toString());
  }

  private static String escape(String text) {
    return text.replace("\\", "\\\\").replace(",", "\\,").replace("=", "\\=");
  }
}
