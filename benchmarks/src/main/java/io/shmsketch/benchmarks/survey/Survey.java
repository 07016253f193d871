package io.shmsketch.benchmarks.survey;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.setup.MixedUse;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.suites.Suites;
import io.shmsketch.benchmarks.survey.KeyPool.Form;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.crash.Samples;
import io.shmsketch.frequency.RangeCounter;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.agrona.concurrent.EpochClock;

/**
 * Times every method of every structure, with each type of key, to find any that is out of line.
 * That is too many figures for a JVM each, so they share one, as they would in a program that uses
 * the whole library. There are no peers here.
 */
public final class Survey {

  private static final List<String> FLAGS = List.of(Settings.AGRONA_FLAG, "-Xmx4g");
  private static final String BY_KEY = "By type of key, in nanoseconds";
  private static final String BY_SETTING = "By batch, home and size, in nanoseconds per key";
  private static final Duration TIME_PER_FIGURE = Duration.ofMillis(250);

  /** Lets the compiler clear its queue, which would otherwise delay the first figure's code. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  private static final EpochClock STOPPED_CLOCK = () -> 1_700_000_000_000L;
  private static final int SMALL_ROUNDS = 12;
  private static final int LARGE_ROUNDS = 40;

  private final Specimen small;
  private final Specimen large;
  private final Class<? extends Sketch> type;
  private final List<Method> methods;
  private long nextRound;

  private Survey(int structure) {
    this.small = Suites.specimens().get(structure).small();
    this.large = Suites.specimens().get(structure).large();
    try (Sketch sample = small.spec().allocateDirect()) {
      this.type = sample.getClass();
    }
    this.methods = KeyedCall.methodsOf(type);
  }

  public static List<Result> measure(String types) throws IOException {
    try (ChildJvm child = ChildJvm.start(FLAGS, Survey.class, types)) {
      return child.finish().lines().map(Result::parse).toList();
    }
  }

  /**
   * Runs in a child JVM, and surveys the types that match a pattern. Given a file and a structure's
   * number instead, it is the second process that competes for that file.
   */
  public static void main(String[] args) throws Exception {
    if (args.length > 1) {
      new Survey(Integer.parseInt(args[1])).compete(Path.of(args[0]));
      return;
    }
    MixedUse.exercise();
    Thread.sleep(SETTLE.toMillis());
    for (int structure = 0; structure < Suites.specimens().size(); structure++) {
      Survey survey = new Survey(structure);
      if (survey.small.spec().typeName().matches(args[0])) {
        survey.timeSmall();
        survey.timeLarge(structure);
        Scratch.release();
        System.gc(); // unmaps
      }
    }
    Scratch.release();
  }

  static void print(String table, String row, String column, double value) {
    System.out.println(Result.inTable(table, row, column, value).line());
  }

  private void print(String table, Method method, String column, double nanos) {
    print(table, small.spec().typeName() + " " + KeyedCall.label(method), column, nanos);
  }

  private KeyPool pool(Form form) {
    return new KeyPool(form, type == RangeCounter.class);
  }

  private void timeSmall() throws Exception {
    for (Form form : Form.values()) {
      if ((type == RangeCounter.class && !form.holdsLongs())
          || (form == Form.WORDS && !Texts.hasWords())) {
        continue;
      }
      Sketch original = fill(small, small.spec().allocateDirect(), pool(form));
      SketchFile file = SketchFile.at(Scratch.file("small"));
      Callable<Sketch> mapped =
          () -> {
            file.replace(original);
            return file.open(Sketch.class);
          };
      for (Method method : methods) {
        Optional<KeyedCall> call = KeyedCall.of(type, method, pool(form));
        if (call.isPresent()) {
          print(
              form.isBatch() ? BY_SETTING : BY_KEY,
              method,
              form.label,
              timeCopies(call.get(), mapped));
        }
        if (form == Form.LONG) {
          byte[] image = original.toByteArray();
          print(
              BY_SETTING,
              method,
              "direct memory",
              timeCopies(call.orElseThrow(), () -> Sketch.fromBytes(image, Sketch.class)));
        }
      }
      if (form == Form.LONG) {
        new UnkeyedSurvey(small, "small", ready(Scratch.closeLater(mapped.call()))).run();
      }
    }
  }

  /** Starts again from a new copy before the keys run out, until the compiler has had its time. */
  private double timeCopies(KeyedCall call, Callable<Sketch> copies) throws Exception {
    double least = Double.MAX_VALUE;
    long end = System.nanoTime() + TIME_PER_FIGURE.toNanos();
    for (int copy = 0; copy < 4 || System.nanoTime() < end; copy++) {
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

  private void timeLarge(int structure) throws Exception {
    Sketch sketch = fill(large, Scratch.mapped("large", large.spec()), pool(Form.LONG_BATCH));
    new UnkeyedSurvey(large, "large", sketch).run();
    try (ChildJvm rival = ChildJvm.start(FLAGS, Survey.class, Scratch.file("large"), structure)) {
      for (Method method : methods) {
        nextRound = method.getName().equals("remove") ? 0 : nextRound;
        KeyedCall single = KeyedCall.of(type, method, pool(Form.LONG)).orElseThrow();
        rival.expect("idle");
        print(BY_SETTING, method, "large", timeOn(sketch, single));
        Optional<KeyedCall> batch = KeyedCall.of(type, method, pool(Form.LONG_BATCH));
        if (batch.isPresent()) {
          print(BY_SETTING, method, "large, long[]", timeOn(sketch, batch.get()));
        }
        rival.go();
        rival.expect("busy");
        print(BY_SETTING, method, "large, beside a second process", timeOn(sketch, single));
        rival.go();
      }
    }
  }

  private double timeOn(Sketch sketch, KeyedCall call) throws Exception {
    timeCopies(call, () -> small.spec().allocateDirect()); // compiles it
    return Result.median(
        DoubleStream.generate(() -> call.time(sketch, large.held(), nextRound++))
            .limit(LARGE_ROUNDS));
  }

  /** Runs each method in turn for as long as it is told, on the other half of the keys. */
  private void compete(Path file) throws Exception {
    Sketch sketch = ready(SketchFile.at(file).open(Sketch.class));
    int rounds = large.held() / KeyPool.SIZE / 2;
    for (Method method : methods) {
      KeyedCall call = KeyedCall.of(type, method, pool(Form.LONG)).orElseThrow();
      timeCopies(call, () -> small.spec().allocateDirect());
      System.out.println("idle");
      ChildJvm.awaitGo();
      System.out.println("busy");
      for (long round = 0; System.in.available() == 0; round++) {
        call.time(sketch, large.held(), rounds + round % rounds);
      }
      ChildJvm.awaitGo();
    }
  }

  /** Adds a specimen's first keys to an empty sketch, and returns it {@link #ready}. */
  private static Sketch fill(Specimen specimen, Sketch empty, KeyPool keys) {
    Sketch sketch = ready(empty);
    for (long first = 0; first < specimen.held(); first += KeyPool.SIZE) {
      long from = first;
      keys.load(i -> from + i);
      keys.addTo(sketch);
    }
    return sketch;
  }

  /** Faults in a sketch's pages, and returns a handle whose clock stands still. */
  static Sketch ready(Sketch sketch) {
    sketch.preTouch();
    return Samples.onClock(sketch, STOPPED_CLOCK);
  }
}
