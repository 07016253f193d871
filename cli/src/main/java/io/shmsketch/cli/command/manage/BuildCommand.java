package io.shmsketch.cli.command.manage;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeyType;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.FileCommand;
import io.shmsketch.cli.command.KeysOption;
import io.shmsketch.cli.input.AnyOrderWorker;
import io.shmsketch.cli.input.FieldOptions;
import io.shmsketch.cli.input.Flaws;
import io.shmsketch.cli.input.InputOptions;
import io.shmsketch.cli.input.Inputs;
import io.shmsketch.cli.input.Pipeline;
import io.shmsketch.cli.input.RecordFormat;
import io.shmsketch.cli.input.RecordFormat.Value;
import io.shmsketch.cli.input.field.FieldChoice;
import io.shmsketch.cli.kind.Kind;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.output.Progress;
import io.shmsketch.cli.output.Streams;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.store.FileAccess;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Builds a fuse filter from all of its input. The file does not change until that has worked. */
public final class BuildCommand extends FileCommand {
  private static final int BLOCK = 1 << 14;

  /** One thread can parse while another adds. More would only wait for their turns. */
  private static final int THREADS = 2;

  private final Argument<String> fpp =
      usage.option("--fpp", "P", "The false-positive rate.").required();

  private final Argument<String> minKeys =
      usage.option(
          "--min-keys", "N", "Fails, and leaves FILE as it is, if there are fewer distinct keys.");

  private final KeysOption keys = new KeysOption(usage);
  private final Argument<String> seed = usage.option("--seed", "N", "The seed of the hash.");

  private final Argument<Boolean> group =
      usage.flag("--group", "Lets the group of a new file use it too.");

  private final FieldOptions fields = new FieldOptions(usage);
  private final InputOptions input = new InputOptions(usage);

  public BuildCommand() {
    super(
        "Builds a small, read-only fuse filter from a list of keys, and atomically makes it FILE.");
  }

  @Override
  protected void run(Streams streams, Progress progress) throws IOException {
    long least = parseOption("min-keys", minKeys.orElse("0"), Numbers::integer);
    Path directory = file().getParent();
    if (directory != null && !Files.isDirectory(directory)) { // before hours of input, not after
      throw new Failure(directory + ": no such directory");
    }
    try (FuseFilter filter = build(streams, progress)) {
      if (filter.size() < least) {
        throw new Failure(
            "the input has only %s distinct keys, and --min-keys is %s, so %s stays as it is"
                .formatted(filter.size(), least, file()));
      }
      progress.step("writing");
      SketchFile.at(file(), group.isGiven() ? FileAccess.GROUP : FileAccess.OWNER).replace(filter);
    } catch (OutOfMemoryError e) {
      throw new Failure(
          "out of memory, so %s stays as it is. Building takes 8 to 16 bytes a key and 70 MB; allow more with, for example, JDK_JAVA_OPTIONS=-Xmx8g"
              .formatted(file()));
    }
  }

  private FuseFilter build(Streams streams, Progress progress) throws IOException {
    FuseFilter.Builder builder =
        parseOption("fpp", fpp.get(), rate -> FuseFilter.builder(Numbers.real(rate)));
    if (seed.isGiven()) {
      builder.withSeed(parseOption("seed", seed.get(), Numbers::integer));
    }
    SketchSpec<?> empty = builder.build().spec();
    SketchSpec<?> usual = replacesLongKeys() ? empty.longKeys() : empty;
    KeyType keyType = keys.declare(usual).keyType();
    FieldChoice choice = fields.choice(null, List.of());
    RecordFormat format =
        new RecordFormat(choice, input.escaped(), Kind.keyOf(empty, keyType), null, Value.NONE);
    FuseFilter.Builder typed = keyType == KeyType.LONG ? builder.longKeys() : builder.textKeys();
    Flaws flaws = input.flaws(streams);
    try (Inputs opened = input.open(choice, false, streams)) {
      new Pipeline(
              opened,
              flaws,
              BLOCK,
              THREADS,
              block ->
                  new AnyOrderWorker(
                      block, format, batch -> add(batch.keys(), typed), flaws, progress))
          .run();
    }
    progress.step("building");
    return typed.build(share -> progress.step("building, " + Math.round(100 * share) + "%"));
  }

  /** The programs that read the old file expect its type of key in the new one. */
  private boolean replacesLongKeys() {
    try (Sketch old = openReadOnly()) {
      return old.spec().keyType() == KeyType.LONG;
    } catch (IOException missingOrDamaged) {
      return false;
    }
  }

  private static void add(KeyBatch keys, FuseFilter.Builder builder) {
    synchronized (builder) {
      builder.addAll(keys);
    }
  }
}
