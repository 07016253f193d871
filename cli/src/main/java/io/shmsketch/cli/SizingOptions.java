package io.shmsketch.cli;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.type.SketchType;
import io.shmsketch.internal.type.SketchTypes;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options of {@code create} that size a sketch. Each type asks for those that it needs. */
@SuppressWarnings("UnusedMethod") // picocli calls the setters
final class SizingOptions implements SketchType.Options {
  private final Map<String, String> given = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private String type = "";

  @Option(
      names = "--capacity",
      paramLabel = "N",
      description = "Keys to hold: per window if there is one, and at first for growing-bloom.")
  void capacity(String value) {
    given.put("capacity", value);
  }

  @Option(
      names = "--fpp",
      paramLabel = "P",
      description = "The false-positive rate of a Bloom filter.")
  void fpp(String value) {
    given.put("fpp", value);
  }

  @Option(
      names = "--epsilon",
      paramLabel = "E",
      description = "The error of count-min or range-count, as a share of the total.")
  void epsilon(String value) {
    given.put("epsilon", value);
  }

  @Option(
      names = "--delta",
      paramLabel = "D",
      description = "The chance that count-min exceeds its error.")
  void delta(String value) {
    given.put("delta", value);
  }

  @Option(
      names = "--threshold",
      paramLabel = "PHI",
      description = "The share of the total above which heavy-hitters finds a key.")
  void threshold(String value) {
    given.put("threshold", value);
  }

  @Option(
      names = "--bits",
      paramLabel = "B",
      description = "The width of the integers of range-count.")
  void bits(String value) {
    given.put("bits", value);
  }

  @Option(
      names = "--precision",
      paramLabel = "P",
      description = "The precision of hll, from 4 to 18 (14).")
  void precision(String value) {
    given.put("precision", value);
  }

  @Option(names = "--redis", description = "Makes hll hash and count as Redis does.")
  void redis(boolean value) {
    given.put("redis", "");
  }

  @Option(
      names = "--max-key-bytes",
      paramLabel = "N",
      description = "The longest key of a structure that keeps keys (64).")
  void maxKeyBytes(String value) {
    given.put("max-key-bytes", value);
  }

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description = "The size limit of growing-bloom (64 GiB).")
  void maxBytes(String value) {
    given.put("max-bytes", value);
  }

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "Makes bloom, count-min or hll a sliding window, such as 60s or 1d.")
  void window(String value) {
    given.put("window", value);
  }

  @Option(names = "--slices", paramLabel = "S", description = "The slices of a window (10).")
  void slices(String value) {
    given.put("slices", value);
  }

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
    for (String option : given.keySet()) {
      if (!used.contains(option)) {
        throw Failure.usage("--" + option + " does not apply to " + chosen.name());
      }
    }
    return spec;
  }

  @Override
  public boolean has(String name) {
    return given.containsKey(name);
  }

  @Override
  public boolean flag(String name) {
    used.add(name);
    return has(name);
  }

  @Override
  public long integer(String name) {
    return Subcommand.parse(
        name, value(name), name.equals("window") ? Numbers::millis : Numbers::integer);
  }

  @Override
  public double real(String name) {
    return Subcommand.parse(name, value(name), Numbers::real);
  }

  private String value(String name) {
    String value = given.get(name);
    if (value == null) {
      throw Failure.usage("--type " + type + " needs --" + name);
    }
    used.add(name);
    return value;
  }
}
