package io.shmsketch.cli.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shmsketch.Sketch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.zip.CRC32C;

/** What sketch files hold, and then their health, in Prometheus's text format. */
public final class MetricsReport {
  /**
   * How much to print.
   *
   * @param maxSeries the most series for what one file holds
   * @param top how many keys to print of a sketch of top keys
   * @param buckets the upper edges of a histogram's buckets, ascending, or none to have them chosen
   */
  public record Options(int maxSeries, int top, List<Double> buckets) {
    public static final Options DEFAULT = new Options(10_000, 10, List.of());
  }

  /** Prometheus takes a name with one of these endings for a part of the metric without it. */
  private static final List<String> SUFFIXES = List.of("_bucket", "_sum", "_count");

  private final Path path;
  private final List<Inspection> inspections;
  private final Map<Path, Contents> contents = new HashMap<>();

  /** Reads a sketch file, or all those of a directory. */
  public MetricsReport(Path path, Options options) throws IOException {
    this.path = path;
    BiConsumer<Path, Sketch> reader =
        (file, sketch) -> contents.put(file, new Contents(sketch, options));
    this.inspections =
        Files.isDirectory(path)
            ? Inspection.ofAll(path, reader)
            : List.of(Inspection.of(path, reader));
  }

  /** Returns the text for a file or a directory, with the default options. */
  public static String of(Path path) throws IOException {
    return new MetricsReport(path, Options.DEFAULT).text();
  }

  public List<Inspection> inspections() {
    return inspections;
  }

  /** Returns how many keys of a file the limit on series has left out. */
  public long keysLeftOutOf(Inspection file) {
    Contents held = contents.get(file.file());
    return held == null ? 0 : held.leftOut;
  }

  public String text() throws IOException {
    Map<String, Family> health =
        PrometheusReport.families(inspections, Inspection.lastCommitOf(path));
    Family leftOut = new Family("gauge", "The keys that the limit on series has left out.");
    health.put("shmsketch_left_out_keys", leftOut);
    Set<String> taken = new HashSet<>(health.keySet());
    taken.add("up"); // Prometheus adds this to every scrape.

    // A file whose name is a metric's name as it stands has the first claim to it.
    List<Inspection> files = new ArrayList<>(inspections);
    files.removeIf(file -> !contents.containsKey(file.file()));
    files.sort(Comparator.comparing(file -> !plainName(file).equals(file.name())));
    StringBuilder text = new StringBuilder();
    for (Inspection file : files) {
      Contents held = Objects.requireNonNull(contents.get(file.file()));
      String name = uniqueName(file, held, taken);
      held.families.forEach((suffix, family) -> family.appendTo(text, name + suffix));
      leftOut.add(PrometheusReport.nameOf(file), held.leftOut);
    }
    health.forEach((name, family) -> family.appendTo(text, name));
    return text.toString();
  }

  /** Two metrics of one name would spoil the whole scrape, so the later gets a hash added. */
  private static String uniqueName(Inspection file, Contents held, Set<String> taken) {
    for (String name = plainName(file); ; name += "_" + hashOf(file)) {
      List<String> needed = new ArrayList<>();
      for (String suffix : held.families.keySet()) {
        needed.add(name + suffix);
      }
      if (held.hasSuffixes()) {
        for (String suffix : SUFFIXES) {
          needed.add(name + suffix);
        }
      }
      if (needed.stream().noneMatch(taken::contains)) {
        taken.addAll(needed);
        return name;
      }
    }
  }

  private static String plainName(Inspection file) {
    String name = new String(file.nameBytes(), ISO_8859_1).replaceAll("[^A-Za-z0-9_]", "_");
    return name.isEmpty() || Character.isDigit(name.charAt(0)) ? "_" + name : name;
  }

  private static String hashOf(Inspection file) {
    CRC32C hash = new CRC32C();
    hash.update(file.nameBytes());
    return HexFormat.of().toHexDigits((int) hash.getValue());
  }
}
