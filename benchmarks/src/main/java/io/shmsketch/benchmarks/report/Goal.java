package io.shmsketch.benchmarks.report;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How good one result should be, in terms of another.
 *
 * @param ours the name of this library's result
 * @param peer the name of the result that it is held against
 * @param ratio how many times as fast it should be; below 1, it may be that much slower
 * @param ofSpace whether the ratio says how many times as small it should be instead
 */
public record Goal(String ours, String peer, double ratio, boolean ofSpace) {
  /** What a case's name contains if its sketch has a single writer. */
  public static final String SINGLE_WRITER = ", single writer";

  public Goal(String ours, String peer, double ratio) {
    this(ours, peer, ratio, false);
  }

  /** Returns the name of our result in shared mode, which may be {@link #ours} itself. */
  public String shared() {
    return ours.replace(SINGLE_WRITER, "");
  }

  /** Returns the measured ratio, if both results are there. */
  Optional<Double> measuredIn(Map<String, Result> results) {
    Result mine = results.get(ours);
    Result theirs = results.get(peer);
    if (mine == null || theirs == null) {
      return Optional.empty();
    }
    return Optional.of(
        ofSpace ? (double) theirs.space() / (double) mine.space() : theirs.value() / mine.value());
  }

  /** Returns whether this compares two columns of one row, as two processes against one does. */
  boolean isWithinRow() {
    List<String> place = Result.placeOf(peer);
    return place.size() > 1 && place.get(1).equals(Result.placeOf(ours).get(1));
  }

  /** Returns our result's name, without the title of its table. */
  String name() {
    List<String> place = Result.placeOf(ours);
    if (place.size() > 1) {
      return place.get(1) + (isWithinRow() ? ", " + place.get(2) : "");
    }
    return ours + (ofSpace ? " (space, not time)" : "");
  }

  /** Returns a short name for the peer, which says so if a batch is held against single calls. */
  String peerName() {
    List<String> place = Result.placeOf(peer);
    if (place.size() > 1) {
      return isWithinRow() ? place.get(2) : place.get(1).replaceFirst(",.*", "");
    }
    return peer.substring(peer.indexOf(':') + 1).strip()
        + (ours.contains("batch") && !peer.contains("batch") ? ", single calls" : "");
  }
}
