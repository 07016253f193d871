package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.report.TextReport;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.store.FileAccess;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Creates an empty sketch of the type and accuracy that the options ask for. */
@Command(
    name = "create",
    sortOptions = false,
    description = "Creates a sketch, unless it exists with the same parameters.")
public final class CreateCommand extends FileCommand {
  /** The groups that a map has room for before it first grows. */
  private static final int FIRST_GROUPS = 16;

  @Option(
      names = "--type",
      required = true,
      paramLabel = "T",
      completionCandidates = TypeNames.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  private String type = "";

  private CommandSpec command = CommandSpec.create();
  @Mixin private KeysOption keys;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The seed of the hash. Only equal seeds merge.")
  private @Nullable String seed;

  @Option(
      names = "--per-key",
      description = "Keeps one such sketch for each group, all in this file.")
  private boolean perKey;

  @Option(
      names = "--single-writer",
      description = "Makes updates faster, and lets only one process at a time make them.")
  private boolean singleWriter;

  @Option(names = "--group", description = "Lets the file's group use it too.")
  private boolean group;

  @Option(names = "--dry-run", description = "Prints the size and accuracy, and creates nothing.")
  private boolean dryRun;

  /** Picocli calls this while it builds the command. */
  @Spec
  void addSizingOptions(CommandSpec model) {
    command = model;
    SizingOptions.addTo(model);
  }

  static final class TypeNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return SketchType.all().stream()
          .filter(type -> !type.options().isEmpty())
          .map(SketchType::name)
          .filter(name -> !name.startsWith(SizingOptions.WINDOWED))
          .iterator();
    }
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    SketchSpec<?> spec;
    try {
      spec = keys.declare(SizingOptions.specOf(command, type));
      spec = seed == null ? spec : spec.withSeed(parseOption("seed", seed, Numbers::integer));
      spec = perKey ? SketchMap.spec(spec, FIRST_GROUPS).textKeys() : spec;
      spec = singleWriter ? spec.singleWriter() : spec;
    } catch (IllegalArgumentException e) {
      throw Failure.usage(Failure.describe(e));
    }
    if (dryRun) {
      streams.out().text(TextReport.of(spec));
    } else {
      SketchFile.at(file, group ? FileAccess.GROUP : FileAccess.OWNER).openOrCreate(spec).close();
    }
  }
}
