package io.shmsketch.benchmarks.report;

import java.util.List;

/**
 * How fast one result should be, in terms of another.
 *
 * @param ours the name of this library's result
 * @param peer the name of the result that it is held against
 * @param ratio how many times as fast it should be; below 1, it may be that much slower
 * @param floor the name of the result for its bare memory accesses, which need not exist
 */
public record Goal(String ours, String peer, double ratio, String floor) {
  /** What follows a case's name in the name of its floor. */
  public static final String FLOOR = ": floor";

  public Goal(String ours, String peer, double ratio) {
    this(ours, peer, ratio, ours + FLOOR);
  }

  /** Returns our result's name, without the title of its table. */
  String name() {
    List<String> place = Result.placeOf(ours);
    return place.size() == 1 ? ours : place.get(1) + ", " + place.get(2);
  }

  /** Returns what follows the colon in the peer's result, or else the best name that it has. */
  String peerName() {
    List<String> place = Result.placeOf(peer);
    if (place.size() > 1) {
      return place.get(1).replaceFirst(" .*", "");
    }
    String library = peer.substring(peer.indexOf(':') + 1).strip();
    return peer.startsWith("Round trip") ? library + " round trip" : library;
  }
}
