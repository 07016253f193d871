package io.shmsketch.benchmarks;

import io.shmsketch.Sketch;
import io.shmsketch.benchmarks.KeyPool.Form;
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

/**
 * Times every keyed method of every structure through each interface, all in one JVM, as a program
 * that uses the whole library would see them. It has no peers, and too many cells for a fork each.
 */
final class Survey {

  private static final List<String> FLAGS = List.of(Jmh.AGRONA_FLAG, "-Xmx4g");
  private static final String BY_KEY = "By type of key, in nanoseconds";
  private static final String BY_HOME = "By batch, home and size, in nanoseconds per key";
  private static final Duration CELL = Duration.ofMillis(250);

  /** For the compiler to clear its queue, which would otherwise delay the first cell's code. */
  private static final Duration SETTLE = Duration.ofSeconds(2);

  private static final int SMALL_ROUNDS = 12;
  private static final int LARGE_ROUNDS = 40;

  private final Specimen small;
  private final Specimen large;
  private final Class<? extends Sketch> type;
  private final List<Method> methods;
  private long nextRound;

  private Survey(int structure) {
    this.small = Specimen.small().get(structure);
    this.large = Specimen.large().get(structure);
    try (Sketch sample = small.spec().allocateDirect()) {
      this.type = sample.getClass();
    }
    this.methods = KeyedCall.methodsOf(type);
  }

  static List<Result> measure(String types) throws IOException {
    try (ChildJvm child = ChildJvm.start(FLAGS, Survey.class, types)) {
      return child.finish().lines().map(Result::parse).toList();
    }
  }

  /**
   * A child: surveys the types that match, or given a file and a structure's number, is a rival.
   */
  public static void main(String[] args) throws Exception {
    if (args.length > 1) {
      new Survey(Integer.parseInt(args[1])).compete(Path.of(args[0]));
      return;
    }
    Everything.exercise();
    Thread.sleep(SETTLE.toMillis());
    for (int structure = 0; structure < Specimen.small().size(); structure++) {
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
      Sketch original = small.fill(small.spec().allocateDirect(), pool(form));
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
              form.isBatch() ? BY_HOME : BY_KEY,
              method,
              form.label,
              timeCopies(call.get(), mapped));
        }
        if (form == Form.LONG) {
          byte[] image = original.toByteArray();
          print(
              BY_HOME,
              method,
              "direct memory",
              timeCopies(call.orElseThrow(), () -> Sketch.fromBytes(image, Sketch.class)));
        }
      }
      if (form == Form.LONG) {
        new WholeSurvey(small, "small", Specimen.ready(Scratch.closeLater(mapped.call()))).run();
      }
    }
  }

  /** Starts again from a new copy before the keys run out, until the compiler has had its time. */
  private double timeCopies(KeyedCall call, Callable<Sketch> copies) throws Exception {
    double least = Double.MAX_VALUE;
    long end = System.nanoTime() + CELL.toNanos();
    for (int copy = 0; copy < 4 || System.nanoTime() < end; copy++) {
      try (Sketch sketch = Specimen.ready(copies.call())) {
        least =
            Math.min(
                least,
                median(
                    LongStream.range(0, SMALL_ROUNDS)
                        .mapToDouble(round -> call.time(sketch, small.held(), round))));
      }
    }
    return least;
  }

  private void timeLarge(int structure) throws Exception {
    Sketch sketch = large.fill(Scratch.mapped("large", large.spec()), pool(Form.LONG_BATCH));
    new WholeSurvey(large, "large", sketch).run();
    try (ChildJvm rival = ChildJvm.start(FLAGS, Survey.class, Scratch.file("large"), structure)) {
      for (Method method : methods) {
        nextRound = method.getName().equals("remove") ? 0 : nextRound;
        KeyedCall single = KeyedCall.of(type, method, pool(Form.LONG)).orElseThrow();
        rival.expect("idle");
        print(BY_HOME, method, "large", timeOn(sketch, single));
        Optional<KeyedCall> batch = KeyedCall.of(type, method, pool(Form.LONG_BATCH));
        if (batch.isPresent()) {
          print(BY_HOME, method, "large, long[]", timeOn(sketch, batch.get()));
        }
        rival.go();
        rival.expect("busy");
        print(BY_HOME, method, "large, beside a second process", timeOn(sketch, single));
        rival.go();
      }
    }
  }

  private double timeOn(Sketch sketch, KeyedCall call) throws Exception {
    timeCopies(call, () -> small.spec().allocateDirect()); // compiles it
    return median(
        DoubleStream.generate(() -> call.time(sketch, large.held(), nextRound++))
            .limit(LARGE_ROUNDS));
  }

  /** Runs each method in turn for as long as it is told, on the other half of the keys. */
  private void compete(Path file) throws Exception {
    Sketch sketch = Specimen.ready(SketchFile.at(file).open(Sketch.class));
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

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted[sorted.length / 2];
  }
}
