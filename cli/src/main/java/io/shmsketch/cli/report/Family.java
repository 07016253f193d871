package io.shmsketch.cli.report;

import io.shmsketch.cli.text.Numbers;
import java.util.LinkedHashMap;
import java.util.Map;

/** The series of one Prometheus metric. It gets its name only when it is printed. */
final class Family {
  private final String type;
  private final String help;

  /**
   * Each value, by what follows the metric's name. Prometheus refuses a series that is repeated.
   */
  private final Map<String, String> samples = new LinkedHashMap<>();

  Family(String type, String help) {
    this.type = type;
    this.help = help;
  }

  Family add(Labels labels, Number value) {
    return add("", labels, value);
  }

  Family add(String suffix, Labels labels, Number value) {
    boolean isReal = value instanceof Double real && Double.isFinite(real);
    samples.put(suffix + labels, isReal ? Numbers.print(value.doubleValue()) : value.toString());
    return this;
  }

  /** Prints it. By Prometheus's convention, a name that ends in _total is a counter's. */
  void appendTo(StringBuilder text, String name) {
    text.append("# HELP ").append(name).append(' ').append(help).append('\n');
    text.append("# TYPE ").append(name).append(' ');
    text.append(type.equals("gauge") && name.endsWith("_total") ? "counter" : type).append('\n');
    samples.forEach(
        (series, value) -> text.append(name).append(series).append(' ').append(value).append('\n'));
  }
}
