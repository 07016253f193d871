package io.shmsketch.cli.command.manage;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.cli.command.Subcommand;
import io.shmsketch.cli.output.Failure;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.cli.usage.Argument;
import io.shmsketch.cli.usage.Usage;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

/**
 * The options of {@code create} that size a sketch. They come from the library's descriptions of
 * its types, so a new type needs no change here.
 */
final class SizingOptions {
  /** The library names a sliding window after its plain type, and the command has an option. */
  private static final String WINDOWED = "windowed-";

  private final Map<String, Argument<?>> arguments = new LinkedHashMap<>();

  /** Declares every type's options, each with the types that take it. */
  SizingOptions(Usage usage) {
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
      String name = "--" + option.name();
      String description =
          option.description()
              + " For "
              + String.join(", ", takers.getOrDefault(option.name(), Set.of()))
              + ".";
      arguments.put(
          option.name(),
          option.kind() == SketchOption.Kind.FLAG
              ? usage.flag(name, description)
              : usage.option(name, option.label(), description));
    }
  }

  /** Returns the names that {@code --type} takes. */
  static List<String> typeNames() {
    return SketchType.all().stream()
        .filter(type -> !type.options().isEmpty())
        .map(SketchType::name)
        .filter(name -> !name.startsWith(WINDOWED))
        .toList();
  }

  /**
   * Returns the spec that the parsed options ask for. One that the type does not take is a mistake.
   */
  SketchSpec<?> specOf(String typeName) {
    SketchType<?> plain =
        SketchType.named(typeName)
            .orElseThrow(
                () ->
                    Failure.usage(
                        "--type: '"
                            + typeName
                            + "' is not one of "
                            + String.join(", ", typeNames())));
    boolean windowed = argument("window").isGiven();
    SketchType<?> type = windowed ? SketchType.named(WINDOWED + typeName).orElse(plain) : plain;
    for (String name : arguments.keySet()) {
      if (argument(name).isGiven()
          && type.options().stream().noneMatch(taken -> taken.name().equals(name))) {
        throw Failure.usage("--" + name + " does not apply to " + type.name());
      }
    }
    return type.spec(new Values(typeName));
  }

  private Argument<?> argument(String name) {
    return Objects.requireNonNull(arguments.get(name));
  }

  /** The options as a type asks for them. */
  private final class Values implements SketchType.Options {
    private final String typeName;

    Values(String typeName) {
      this.typeName = typeName;
    }

    @Override
    public boolean has(SketchOption option) {
      return argument(option.name()).isGiven();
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
      if (!has(option)) {
        throw Failure.usage("--type " + typeName + " needs --" + option.name());
      }
      String value = argument(option.name()).get().toString();
      if (option.kind() == SketchOption.Kind.RATE) {
        String[] parts = value.split("/", -1);
        if (parts.length != 2) {
          throw Failure.usage(
              "--" + option.name() + " takes a number and a period, such as 100/1s");
        }
        value = parts[partOfRate];
      }
      return Subcommand.parseOption(option.name(), value, parser);
    }
  }
}
