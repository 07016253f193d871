package io.shmsketch.benchmarks.report;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/**
 * One measurement.
 *
 * @param value nanoseconds per operation, unless its table says otherwise
 * @param forks the value in each JVM, if there were several
 * @param garbage the bytes allocated per operation
 * @param space the bytes that the structure takes, or 0 if that was not measured
 * @param facts a note to print beside it, such as the accuracy
 */
public record Result(
    String name, double value, String forks, long garbage, long space, String facts) {
  private static final String SEPARATOR = " | ";

  public Result(String name, double value, String facts) {
    this(name, value, "", 0, 0, facts);
  }

  /** Returns a result that is a cell of a table of its own. */
  public static Result inTable(String table, String row, String column, double value) {
    return new Result(name(table, row, column), value, "");
  }

  public static String name(String table, String row, String column) {
    return String.join(SEPARATOR, table, row, column);
  }

  /** Returns the table, the row and the column, or only the name if it has none. */
  List<String> place() {
    return placeOf(name);
  }

  static List<String> placeOf(String name) {
    return List.of(name.split(Pattern.quote(SEPARATOR), -1));
  }

  /** Returns the middle one of several timings, which is the figure that gets reported. */
  public static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  public static Result parse(String line) {
    String[] fields = line.split("\t", -1);
    return new Result(
        fields[0],
        Double.parseDouble(fields[1]),
        fields[2],
        Long.parseLong(fields[3]),
        Long.parseLong(fields[4]),
        fields[5]);
  }

  public String line() {
    return name + "\t" + value + "\t" + forks + "\t" + garbage + "\t" + space + "\t" + facts;
  }
}
