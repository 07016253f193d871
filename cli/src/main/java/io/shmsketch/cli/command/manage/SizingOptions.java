package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * The options of {@code create} that size a sketch. They come from the library's descriptions of
 * its types, so a new type needs no change here.
 */
final class SizingOptions implements SketchType.Options {
  /** The library names a sliding window after its plain type, and the command has an option. */
  static final String WINDOWED = "windowed-";

  private final CommandSpec command;
  private final String typeName;

  private SizingOptions(CommandSpec command, String typeName) {
    this.command = command;
    this.typeName = typeName;
  }

  /** Adds every type's options to a command, each with the types that take it. */
  static void addTo(CommandSpec command) {
    Map<String, SketchOption> options = new LinkedHashMap<>();
    Map<String, Set<String>> takers = new HashMap<>();
    for (SketchType<?> type : SketchType.all()) {
      for (SketchOption option : type.options()) {
        options.putIfAbsent(option.name(), option);
        takers
            .computeIfAbsent(option.name(), name -> new LinkedHashSet<>())
            .add(type.name().replace(WINDOWED, ""));
      }
    }
    for (SketchOption option : options.values()) {
      if (command.findOption(option.name()) == null) {
        command.addOption(
            OptionSpec.builder("--" + option.name())
                .type(option.kind() == SketchOption.Kind.FLAG ? Boolean.class : String.class)
                .paramLabel(option.label())
                .description(
                    option.description().replace("%", "%%")
                        + " For "
                        + String.join(", ", takers.getOrDefault(option.name(), Set.of()))
                        + ".")
                .build());
      }
    }
  }

  /**
   * Returns the spec that the parsed options ask for. One that the type does not take is a mistake.
   */
  static SketchSpec<?> specOf(CommandSpec command, String typeName) {
    SketchType<?> plain =
        SketchType.named(typeName)
            .orElseThrow(
                () ->
                    Failure.usage(
                        "--type: '"
                            + typeName
                            + "' is not one of "
                            + String.join(", ", new CreateCommand.TypeNames())));
    boolean windowed = command.findOption("window").getValue() != null;
    SketchType<?> type = windowed ? SketchType.named(WINDOWED + typeName).orElse(plain) : plain;
    for (OptionSpec given : command.options()) {
      if (given.userObject() == null // Only the options that were declared here have no field.
          && given.getValue() != null
          && type.options().stream()
              .noneMatch(taken -> given.longestName().equals("--" + taken.name()))) {
        throw Failure.usage(given.longestName() + " does not apply to " + type.name());
      }
    }
    return type.spec(new SizingOptions(command, typeName));
  }

  @Override
  public boolean has(SketchOption option) {
    return command.findOption(option.name()).getValue() != null;
  }

  @Override
  public long integer(SketchOption option) {
    return parse(option, 0, Numbers::integer);
  }

  @Override
  public double real(SketchOption option) {
    return parse(option, 0, Numbers::real);
  }

  @Override
  public Duration duration(SketchOption option) {
    return Duration.ofMillis(parse(option, 1, Numbers::millis));
  }

  /** Parses a value, or for a rate the part before or after its slash. */
  private <V> V parse(SketchOption option, int partOfRate, Function<String, V> parser) {
    String value = command.findOption(option.name()).getValue();
    if (value == null) {
      throw Failure.usage("--type " + typeName + " needs --" + option.name());
    }
    if (option.kind() == SketchOption.Kind.RATE) {
      String[] parts = value.split("/", -1);
      if (parts.length != 2) {
        throw Failure.usage("--" + option.name() + " takes a number and a period, such as 100/1s");
      }
      value = parts[partOfRate];
    }
    return Subcommand.parseOption(option.name(), value, parser);
  }
}
