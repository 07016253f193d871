package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchSpec;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.internal.type.SketchType;
import io.shmsketch.internal.type.SketchTypes;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * The options of {@code create} that size a sketch. The chosen type asks for those that it needs,
 * and one that was given but never asked for is reported as a mistake.
 */
@SuppressWarnings("UnusedVariable") // the options are read by name, through picocli's model
final class SizingOptions implements SketchType.Options {
  @Spec private CommandSpec model;

  private final Set<OptionSpec> used = new HashSet<>();
  private String type = "";

  @Option(
      names = "--capacity",
      paramLabel = "N",
      description = "Keys to hold: per window if there is one, and at first for growing-bloom.")
  private @Nullable String capacity;

  @Option(
      names = "--fpp",
      paramLabel = "P",
      description = "The false-positive rate of a Bloom filter.")
  private @Nullable String fpp;

  @Option(
      names = "--epsilon",
      paramLabel = "E",
      description = "The error of count-min or range-count, as a share of the total.")
  private @Nullable String epsilon;

  @Option(
      names = "--delta",
      paramLabel = "D",
      description = "The chance that count-min exceeds its error.")
  private @Nullable String delta;

  @Option(
      names = "--threshold",
      paramLabel = "PHI",
      description = "The share of the total above which heavy-hitters finds a key.")
  private @Nullable String threshold;

  @Option(
      names = "--bits",
      paramLabel = "B",
      description = "The width of the integers of range-count.")
  private @Nullable String bits;

  @Option(
      names = "--precision",
      paramLabel = "P",
      description = "The precision of hll, from 4 to 18 (14).")
  private @Nullable String precision;

  @Option(names = "--redis", description = "Makes hll hash and count as Redis does.")
  private @Nullable Boolean redis;

  @Option(
      names = "--max-key-bytes",
      paramLabel = "N",
      description = "The longest key of a structure that keeps keys (64).")
  private @Nullable String maxKeyBytes;

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description = "The size limit of growing-bloom (64 GiB).")
  private @Nullable String maxBytes;

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "Makes bloom, count-min or hll a sliding window, such as 60s or 1d.")
  private @Nullable String window;

  @Option(names = "--slices", paramLabel = "S", description = "The slices of a window (10).")
  private @Nullable String slices;

  SketchSpec<?> specOf(String typeName) {
    type = typeName;
    Optional<SketchType<?>> plain = SketchTypes.named(typeName);
    if (plain.isEmpty()) {
      throw Failure.usage(
          "--type: '"
              + typeName
              + "' is not one of "
              + String.join(", ", new CreateCommand.TypeNames()));
    }
    SketchType<?> chosen =
        (has("window") ? SketchTypes.named("windowed-" + typeName) : plain).orElse(plain.get());
    SketchSpec<?> spec = chosen.sizer().apply(this);
    for (OptionSpec option : model.options()) {
      if (option.getValue() != null && !used.contains(option)) {
        throw Failure.usage(option.longestName() + " does not apply to " + chosen.name());
      }
    }
    return spec;
  }

  @Override
  public boolean has(String name) {
    return model.findOption(name).getValue() != null;
  }

  @Override
  public boolean flag(String name) {
    used.add(model.findOption(name));
    return has(name);
  }

  @Override
  public long integer(String name) {
    return Subcommand.parseOption(
        name, value(name), name.equals("window") ? Numbers::millis : Numbers::integer);
  }

  @Override
  public double real(String name) {
    return Subcommand.parseOption(name, value(name), Numbers::real);
  }

  private String value(String name) {
    String value = model.findOption(name).getValue();
    if (value == null) {
      throw Failure.usage("--type " + type + " needs --" + name);
    }
    used.add(model.findOption(name));
    return value;
  }
}
