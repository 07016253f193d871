package io.shmsketch.crash;

import io.shmsketch.testkit.SharedLongs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The record of acknowledged updates, in a file of its own. Each worker has a lane, whose steps are
 * numbered; a step's key is its lane above its number. A step that a kill cut short is in doubt,
 * and is skipped rather than repeated.
 */
final class Ledger {
  private static final int LANE_SHIFT = 40;
  private static final int TIME = 0;

  private final SharedLongs shared;
  private final int lanes;

  // These are known only to the process that kills.
  private final Set<Long> doubts = ConcurrentHashMap.newKeySet();
  private boolean paused;

  Ledger(Path directory, int lanes) throws IOException {
    this.shared = new SharedLongs(directory.resolve("ledger"));
    this.lanes = lanes;
  }

  static long key(int lane, long step) {
    return (long) lane << LANE_SHIFT | step;
  }

  static int laneOf(long key) {
    return (int) (key >>> LANE_SHIFT);
  }

  static long stepOf(long key) {
    return key & ((1L << LANE_SHIFT) - 1);
  }

  int lanes() {
    return lanes;
  }

  long done(int lane) {
    return shared.get(1 + 2 * lane);
  }

  void setDone(int lane, long steps) {
    shared.set(1 + 2 * lane, steps);
  }

  long limit(int lane) {
    return shared.get(2 + 2 * lane);
  }

  void setLimit(int lane, long steps) {
    shared.set(2 + 2 * lane, steps);
  }

  /** The clock of the windowed structures. */
  long time() {
    return shared.get(TIME);
  }

  void advanceTime(long millis) {
    shared.getAndAdd(TIME, millis);
  }

  void skipInterruptedStep(int lane) {
    doubts.add(key(lane, done(lane)));
    setDone(lane, done(lane) + 1);
  }

  boolean wasInterrupted(long key) {
    return doubts.contains(key);
  }

  /** Returns how many steps kills have cut short. */
  int interruptions() {
    return doubts.size();
  }

  /** Records whether a check finds the only worker dead or stopped in the middle of a step. */
  void setPaused(boolean paused) {
    this.paused = paused;
  }

  /** Returns how many steps may be part done while a check runs, with none finished after them. */
  int pausedSteps() {
    return paused ? 1 : 0;
  }

  LongStream acknowledged() {
    return IntStream.range(0, lanes)
        .boxed()
        .flatMapToLong(lane -> LongStream.range(key(lane, 0), key(lane, done(lane))))
        .filter(key -> !wasInterrupted(key));
  }

  /** Returns how many steps may have been applied in whole or part without being acknowledged. */
  int doubts() {
    return interruptions() + pausedSteps();
  }
}
