package io.shmsketch.benchmarks.survey;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.survey.KeyPool.Form;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.crash.Samples;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;

/** One type of structure, with what the {@link Survey} and {@link Scaling} both do to it. */
record Subject(Specimen small, Specimen large) {
  private static final Duration TIME_PER_FIGURE = Duration.ofMillis(120);
  private static final EpochClock STOPPED_CLOCK = () -> 1_700_000_000_000L;
  private static final int SMALL_ROUNDS = 12;

  /** Measures one type. */
  interface Measurement {
    void of(Subject subject) throws Exception;
  }

  /** Returns the types whose names contain a match. */
  static List<Subject> matching(String regex) {
    List<Subject> subjects =
        Suites.specimens().stream()
            .map(pair -> new Subject(pair.small(), pair.large()))
            .filter(subject -> Pattern.compile(regex).matcher(subject.name()).find())
            .toList();
    if (subjects.isEmpty()) {
      throw new IllegalArgumentException("no type matches " + regex);
    }
    return subjects;
  }

  /** Measures each type that matches. If one fails, the rest are still measured. */
  static void measureEach(String regex, Measurement measurement) throws Exception {
    IllegalStateException failures = new IllegalStateException("some types failed");
    for (Subject subject : matching(regex)) {
      try {
        measurement.of(subject);
      } catch (Exception e) {
        failures.addSuppressed(new IllegalStateException(subject.name(), e));
      }
      Scratch.release();
      System.gc(); // unmaps
    }
    if (failures.getSuppressed().length > 0) {
      throw failures;
    }
  }

  String name() {
    return small.spec().typeName();
  }

  Class<? extends Sketch> type() {
    return small.spec().type().handleClass();
  }

  String row(Method method) {
    return name() + " " + KeyedCall.label(method);
  }

  /** Adds a specimen's first keys to an empty sketch, and returns it {@link #ready}. */
  Sketch fill(Specimen specimen, Sketch empty, Form form) {
    Sketch sketch = ready(empty);
    Method update = KeyedCall.mainUpdate(type());
    KeyedCall.of(type(), update, form)
        .orElseGet(() -> KeyedCall.ofLong(type(), update))
        .fill(sketch, specimen.held());
    return sketch;
  }

  /** Returns the large specimen, filled, in the scratch file "large". */
  Sketch filledLarge() throws IOException {
    return fill(large, Scratch.mapped("large", large.spec()), Form.LONG_BATCH);
  }

  /** Has a call compiled, without using up any of a large sketch's room. */
  void warmUp(KeyedCall call) throws Exception {
    timeCopies(call, () -> fill(small, small.spec().allocateDirect(), Form.LONG_BATCH));
  }

  /**
   * Returns the best time of a call over several copies of the small specimen. It starts again from
   * a new copy before the keys run out, until the compiler has had its time.
   */
  double timeCopies(KeyedCall call, Callable<Sketch> copies) throws Exception {
    double least = Double.MAX_VALUE;
    long end = System.nanoTime() + TIME_PER_FIGURE.toNanos();
    for (int copy = 0; copy < 3 || System.nanoTime() < end; copy++) {
      try (Sketch sketch = ready(copies.call())) {
        least =
            Math.min(
                least,
                Result.median(
                    LongStream.range(0, SMALL_ROUNDS)
                        .mapToDouble(round -> call.time(sketch, small.held(), round))));
      }
    }
    return least;
  }

  /** Faults in a sketch's pages, and returns a handle whose clock stands still. */
  static Sketch ready(Sketch sketch) {
    sketch.preTouch();
    return Samples.onClock(sketch, STOPPED_CLOCK);
  }
}
