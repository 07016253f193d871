package io.shmsketch.cli.command.inspect;

import io.shmsketch.Sketch;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.Overlap;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;

/** Prints how the distinct keys of two sketches divide. */
public final class OverlapCommand extends Subcommand {
  private final Argument<Path> first =
      usage.operand(Path.class, "A", "A theta sketch or an hll.").required();

  private final Argument<Path> second =
      usage.operand(Path.class, "B", "Another of that type, of any size.").required();

  private final Argument<String> deviations =
      usage.option(
          "--deviations", "Z", "The confidence of the bounds, in standard deviations (3).");

  public OverlapCommand() {
    super(
        "Prints the keys in both, only-first and only-second, as NAME<TAB>ESTIMATE<TAB>LOW<TAB>HIGH.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    double confidence = parseOption("deviations", deviations.orElse("3"), Numbers::real);
    if (!(confidence >= 0)) {
      throw Failure.usage("--deviations must not be negative");
    }
    try (Sketch a = SketchFile.at(first.get()).openReadOnly(Sketch.class);
        Sketch b = SketchFile.at(second.get()).openReadOnly(Sketch.class)) {
      Overlap overlap = overlap(a, b, confidence);
      streams
          .out()
          .text(row("both", overlap.both()))
          .text(row("only-first", overlap.onlyFirst()))
          .text(row("only-second", overlap.onlySecond()));
    } catch (SpecMismatchException e) {
      throw new Failure(
          "%s and %s cannot be combined: %s".formatted(first.get(), second.get(), e.getMessage()));
    }
  }

  private Overlap overlap(Sketch a, Sketch b, double confidence) {
    if (a instanceof ThetaSketch one && b instanceof ThetaSketch other) {
      return one.overlap(other, confidence);
    }
    if (a instanceof DistinctCounter one && b instanceof DistinctCounter other) {
      return one.overlap(other, confidence);
    }
    throw new Failure(
        "%s has type %s and %s has type %s, but overlap needs two of type theta or two of type hll"
            .formatted(first.get(), a.spec().typeName(), second.get(), b.spec().typeName()));
  }

  private static String row(String name, Overlap.Estimate part) {
    return name + "\t" + part.value() + "\t" + part.lowerBound() + "\t" + part.upperBound() + "\n";
  }
}
