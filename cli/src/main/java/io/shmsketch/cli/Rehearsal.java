package io.shmsketch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.cli.output.Output;
import io.shmsketch.cli.output.Streams;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/**
 * Runs the usual commands once, on scratch files. The launcher has the JVM archive the classes that
 * this loads, so that later runs need not read and verify them again.
 */
public final class Rehearsal {
  private static final String FILE = "FILE";

  /** Each is a type, and the commands to run on a new sketch of it. */
  private static final List<String> SCENES =
      List.of(
          "bloom --capacity 100 --fpp 0.01; add FILE; filter FILE; query FILE; info FILE --json",
          "growing-bloom --capacity 100 --fpp 0.01; dedup FILE --field 1; info FILE --prometheus",
          "exact-set --capacity 100; dedup FILE; remove FILE; verify FILE",
          "counters --capacity 100; add FILE --weighted; top FILE",
          "rate-limiter --capacity 100 --rate 1/1s; filter FILE",
          "hll --per-key; add FILE; count FILE",
          "heavy-hitters --threshold 0.1; add FILE; top FILE",
          "sorted-set --capacity 100; add FILE; range FILE",
          "quantiles; add FILE --field 2; quantile FILE 0.5; info FILE");

  private Rehearsal() {}

  /** Fails if any of the commands does. */
  public static void main(String[] args) throws IOException {
    Streams.standard().requireOpen();
    Path directory = Files.createTempDirectory("shmsketch");
    Path file = directory.resolve("scratch.sketch");
    try {
      for (String scene : SCENES) {
        for (String line : ("create FILE --type " + scene + "; delete FILE").split("; ", -1)) {
          run(line, "a\t1\nb\t2\n", file);
        }
      }
      run("--help", "", file);
      run("create --help", "", file);
      run("summarize --csv --field n", "n\n\"1\"\n2.5\n", file);
      run("summarize --json --json-field /n", "{\"n\":1}\n", file);
      run("summarize --regex (?<n>\\d+) --field n", "1\n", file);
      run(
          "summarize --log combined --field bytes --group-field path",
          "- - - [] \"-\" 200 1\n",
          file);
      try (OutputStream gzip = new GZIPOutputStream(Files.newOutputStream(file))) {
        gzip.write('1');
      }
      run("summarize FILE", "", file);
    } finally {
      Files.deleteIfExists(file);
      Files.delete(directory);
    }
  }

  private static void run(String line, String input, Path file) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Streams streams =
        new Streams(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new Output(Channels.newChannel(nowhere), () -> false),
            new PrintStream(nowhere, true, UTF_8));
    String[] words = line.split(" ", -1);
    Arrays.setAll(words, i -> words[i].equals(FILE) ? file.toString() : words[i]);
    if (Main.run(streams, words) != 0) {
      throw new IllegalStateException("shmsketch " + line + " failed");
    }
  }
}
