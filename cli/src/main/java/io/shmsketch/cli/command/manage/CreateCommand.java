package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.report.TextReport;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.FileAccess;
import io.shmsketch.store.SketchFile;
import java.io.IOException;

/** Creates an empty sketch of the type and accuracy that the options ask for. */
public final class CreateCommand extends FileCommand {
  /** The groups that a map has room for before it first grows. */
  private static final int FIRST_GROUPS = 16;

  private final Argument<String> type =
      usage
          .option("--type", "T", "One of " + String.join(", ", SizingOptions.typeNames()) + ".")
          .required()
          .completions(SizingOptions.typeNames());

  private final KeysOption keys = new KeysOption(usage);

  private final Argument<String> seed =
      usage.option("--seed", "N", "The seed of the hash. Only equal seeds merge.");

  private final Argument<Boolean> perKey =
      usage.flag("--per-key", "Keeps one such sketch for each group, all in this file.");

  private final Argument<String> sizeLimit =
      usage.option(
          "--size-limit", "BYTES", "The size past which a file that grows refuses new keys.");

  private final Argument<Boolean> singleWriter =
      usage.flag(
          "--single-writer",
          "Makes updates faster, and lets only one process at a time make them.");

  private final Argument<Boolean> group =
      usage.flag("--group", "Lets the file's group use it too.");

  private final Argument<Boolean> dryRun =
      usage.flag("--dry-run", "Prints the size and accuracy, and creates nothing.");

  private final SizingOptions sizing = new SizingOptions(usage);

  public CreateCommand() {
    super("Creates a sketch, unless it exists with the same parameters.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchSpec<?> spec;
    try {
      spec = keys.declare(sizing.specOf(type.get()));
      spec =
          seed.isGiven() ? spec.withSeed(parseOption("seed", seed.get(), Numbers::integer)) : spec;
      spec = perKey.isGiven() ? SketchMap.spec(spec, FIRST_GROUPS).textKeys() : spec;
      if (sizeLimit.isGiven()) {
        spec = spec.withSizeLimit(parseOption("size-limit", sizeLimit.get(), Numbers::integer));
      }
      spec = singleWriter.isGiven() ? spec.singleWriter() : spec;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(Failure.describe(e));
    }
    if (dryRun.isGiven()) {
      streams.out().text(TextReport.of(spec));
    } else {
      SketchFile.at(file(), group.isGiven() ? FileAccess.GROUP : FileAccess.OWNER)
          .openOrCreate(spec)
          .close();
    }
  }
}
