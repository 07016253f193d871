package io.shmsketch.benchmarks.survey;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Report;
import io.shmsketch.benchmarks.report.Results;
import java.util.HashMap;
import java.util.Map;

/** Compares an operation's time on the large specimen with its time on the small one. */
final class Growth {
  /** An operation whose work is fixed may slow down this much, from cache misses alone. */
  private static final double FIXED = 30;

  /** One that goes through the whole sketch may slow down this much for each byte. */
  private static final double PER_BYTE = 4;

  private record Small(double nanos, double bytes) {}

  private final Map<String, Small> smalls = new HashMap<>();

  /** Notes the time of an operation whose work does not depend on the size. */
  void fixed(String row, double nanos) {
    note(row, nanos, 1, FIXED);
  }

  /** Notes the time of an operation whose work is in proportion to the size. */
  void linear(String row, double nanos, Sketch sketch) {
    note(row, nanos, (double) sketch.sizeInBytes(), PER_BYTE);
  }

  /** The first time of a row is on the small specimen, and the second on the large one. */
  private void note(String row, double nanos, double bytes, double slack) {
    Small small = smalls.putIfAbsent(row, new Small(nanos, bytes));
    if (small != null) {
      Results.save(Report.GROWTH_TABLE, row, Report.GROWTH, nanos / small.nanos());
      Results.save(Report.GROWTH_TABLE, row, Report.ALLOWED, slack * bytes / small.bytes());
      Results.save(Report.GROWTH_TABLE, row, "large, in microseconds", nanos / 1e3);
    }
  }
}
