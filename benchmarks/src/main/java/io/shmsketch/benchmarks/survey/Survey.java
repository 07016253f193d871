package io.shmsketch.benchmarks.survey;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Percentiles;
import io.shmsketch.benchmarks.report.Result;
import io.shmsketch.benchmarks.report.Results;
import io.shmsketch.benchmarks.setup.MixedUse;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.survey.KeyPool.Form;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;

/**
 * Times every method of every structure, with each type of key, to find any that is out of line.
 * That is too many figures for a JVM each, so they share one, as they would in a program that uses
 * the whole library. There are no peers here.
 */
public final class Survey {
  private static final String BY_KEY = "By type of key, in nanoseconds";
  private static final String BY_SETTING = "By batch, home and size, in nanoseconds per key";
  private static final String TAILS = "Single calls on large sketches, in microseconds";

  private static final int LARGE_ROUNDS = 40;

  /** So many rounds put twenty calls above the 99.99th percentile. */
  private static final int TAIL_ROUNDS = 200;

  private final Subject subject;
  private final List<Method> methods;
  private final Growth growth = new Growth();
  private long nextRound;

  private Survey(Subject subject) {
    this.subject = subject;
    this.methods = KeyedCall.methodsOf(subject.type());
  }

  /** Surveys the types whose names contain a match, in a JVM that can make Agrona's buffers. */
  public static void measure(String types) throws IOException, InterruptedException {
    List<String> command = ChildJvm.command(List.of(Settings.AGRONA_FLAG), Survey.class, types);
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IllegalStateException("the survey failed");
    }
  }

  /** Runs in the child JVM. */
  public static void main(String[] args) throws Exception {
    MixedUse.exercise();
    // The first figures are taken while the shared code is compiled, so later ones replace them.
    new Survey(Subject.matching(args[0]).get(0)).timeSmall();
    Scratch.release();
    Subject.measureEach(
        args[0],
        subject -> {
          Survey survey = new Survey(subject);
          survey.timeSmall();
          survey.timeLarge();
        });
  }

  private void timeSmall() throws Exception {
    for (Method method : methods) {
      subject.warmUp(KeyedCall.ofLong(subject.type(), method));
    }
    boolean numeric = KeyPool.isNumeric(subject.type());
    for (Form form : Form.values()) {
      if (form.holdsLongs() || (!numeric && (form != Form.WORDS || Texts.hasWords()))) {
        timeSmall(form);
      }
    }
  }

  private void timeSmall(Form form) throws Exception {
    Specimen small = subject.small();
    Callable<Sketch> mapped = mappedCopies(small.spec(), form);
    for (Method method : methods) {
      Optional<KeyedCall> call = KeyedCall.of(subject.type(), method, form);
      if (call.isPresent()) {
        double nanos = subject.timeCopies(call.get(), mapped);
        Results.save(form.isBatch() ? BY_SETTING : BY_KEY, subject.row(method), form.label, nanos);
        if (form == Form.LONG) {
          growth.fixed(subject.row(method), nanos);
        }
      }
    }
    if (form == Form.LONG) {
      try (Sketch sketch = Subject.ready(mapped.call())) {
        byte[] image = sketch.toByteArray();
        timeHotPaths("direct memory", () -> Sketch.fromBytes(image, Sketch.class));
        new UnkeyedSurvey(small, "small", sketch, growth).run();
      }
      timeHotPaths("single writer", mappedCopies(small.spec().singleWriter(), form));
    }
  }

  /** Returns a source of files that each hold the small specimen's keys. */
  private Callable<Sketch> mappedCopies(SketchSpec<?> spec, Form form) throws IOException {
    Sketch original = subject.fill(subject.small(), spec.allocateDirect(), form);
    SketchFile file = SketchFile.at(Scratch.file("small"));
    return () -> {
      file.delete();
      file.replace(original);
      return file.open(Sketch.class);
    };
  }

  private void timeHotPaths(String column, Callable<Sketch> copies) throws Exception {
    for (Method method : KeyedCall.hotPaths(subject.type())) {
      Results.save(
          BY_SETTING,
          subject.row(method),
          column,
          subject.timeCopies(KeyedCall.ofLong(subject.type(), method), copies));
    }
  }

  private void timeLarge() throws Exception {
    Sketch sketch = subject.filledLarge();
    new UnkeyedSurvey(subject.large(), "large", sketch, growth).run();
    for (Method method : methods) {
      nextRound = KeyedCall.label(method).equals("remove") ? 0 : nextRound;
      String row = subject.row(method);
      KeyedCall single = KeyedCall.ofLong(subject.type(), method);
      double nanos = timeOn(sketch, single);
      Results.save(BY_SETTING, row, "large", nanos);
      growth.fixed(row, nanos);
      if (KeyedCall.hotPaths(subject.type()).contains(method)) {
        Percentiles.save(TAILS, row, timeEachOn(sketch, single));
      }
      Optional<KeyedCall> batch = KeyedCall.of(subject.type(), method, Form.LONG_BATCH);
      if (batch.isPresent()) {
        Results.save(BY_SETTING, row, "large, long[]", timeOn(sketch, batch.get()));
      }
    }
  }

  private double timeOn(Sketch sketch, KeyedCall call) throws Exception {
    subject.warmUp(call);
    return Result.median(
        DoubleStream.generate(() -> call.time(sketch, subject.large().held(), nextRound++))
            .limit(LARGE_ROUNDS));
  }

  private Histogram timeEachOn(Sketch sketch, KeyedCall call) {
    Histogram nanos = Percentiles.histogram();
    for (int round = 0; round < TAIL_ROUNDS; round++) {
      call.timeEach(sketch, subject.large().held(), nextRound++, nanos);
    }
    return nanos;
  }
}
