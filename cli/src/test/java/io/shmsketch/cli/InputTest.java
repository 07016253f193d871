package io.shmsketch.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.cli.input.RecordReader;
import io.shmsketch.cli.text.Numbers;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as people save them. */
class InputTest extends CommandFixture {
  private static final String CLEAN = "alpha\nnaïve 🔑\n padded \n";

  @BeforeEach
  void create() {
    ok("create @empty --type bloom --capacity 10 --fpp 0.01");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alpha\r\nnaïve 🔑\r\n padded \r\n", "\uFEFFalpha\nnaïve 🔑\n\uFEFF padded ",
        "\n\r\nalpha\n \t\nnaïve 🔑\n padded \n\n", "\uFEFF\r\nalpha\nnaïve 🔑\n padded \r"
      })
  void ordinaryVariantsChangeNothing(String input) {
    assertThat(ok("filter -v @empty", input)).isEqualTo(CLEAN);
  }

  @Test
  void anotherEncodingIsNamedOrRefused() {
    byte[] utf16 = CLEAN.repeat(3000).getBytes(StandardCharsets.UTF_16);
    assertThat(run("filter -v @empty --encoding utf-16", utf16).out())
        .isEqualTo(CLEAN.repeat(3000));
    assertThat(run("filter -v @empty", utf16).err()).contains("line 1", "--encoding");
    byte[] latin = "a\nnaïve\n".getBytes(StandardCharsets.ISO_8859_1);
    assertThat(run("filter -v @empty --encoding latin1", latin).out()).isEqualTo("a\nnaïve\n");
    Result wrong = run("filter -v @empty --encoding ascii --skip-bad", latin);
    assertThat(List.of(wrong.status(), wrong.out())).containsExactly(1, "a\n");
    assertThat(wrong.err()).contains("standard input, line 2", "not valid");
    assertThat(run("add @empty", CLEAN.getBytes(StandardCharsets.UTF_16LE)).err())
        .contains("UTF-16", "--encoding");
    assertThat(fails(1, "add @empty", "PK\3\4")).contains("zip");
    assertThat(fails(2, "add @empty --encoding klingon", "")).contains("klingon");
    assertThat(fails(1, "add @empty", "a\rb\r")).contains("carriage return");
  }

  @Test
  void strayBytesPassThroughAndTheFirstIsNamedOnce() {
    byte[] latin =
        (numbers(0, 9000) + "naïve\n".repeat(9000)).getBytes(StandardCharsets.ISO_8859_1);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Result result = run("filter -v @empty", new ByteArrayInputStream(latin), out);
    assertThat(result.status()).isZero();
    assertThat(out.toByteArray()).isEqualTo(latin);
    assertThat(result.err()).hasLineCount(1).contains("line 9001 ", "--encoding");
    assertThat(run("filter -v @empty", CLEAN.repeat(9000).getBytes(StandardCharsets.UTF_8)).err())
        .isEmpty();
  }

  private static byte[] gzip(String... members) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String member : members) {
      try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
        out.write(member.getBytes(StandardCharsets.UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  /** Gives a few bytes at a time, and never says that more are waiting, as a slow pipe does. */
  private static InputStream trickle(byte[] bytes, int step) {
    return new ByteArrayInputStream(bytes) {
      @Override
      public synchronized int read(byte[] target, int offset, int length) {
        return super.read(target, offset, Math.min(step, length));
      }

      @Override
      public synchronized int available() {
        return 0;
      }
    };
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 29, 1 << 20})
  void theSameRecordsComeHoweverTheBytesArrive(int step) throws IOException {
    String csv = "\uFEFFk,v\r\n\r\n\"a\r\n\"\"é\",1\r\nb\",2\r\n";
    String records = csv.substring(1).replace("\r\n\r\n", "\r\n");
    for (byte[] input :
        List.of(
            csv.getBytes(StandardCharsets.UTF_8),
            gzip(csv.substring(0, 12), "", csv.substring(12)))) {
      assertThat(run("filter -v @empty --csv", trickle(input, step), new ByteArrayOutputStream()))
          .isEqualTo(new Result(0, records, ""));
    }
    byte[] lines = ("\uFEFF\r\n" + CLEAN).getBytes(StandardCharsets.UTF_8);
    assertThat(run("filter -v @empty", trickle(lines, step), new ByteArrayOutputStream()).out())
        .isEqualTo(CLEAN);
  }

  @Test
  void gzipThatIsCutAnywhereButBetweenMembersIsAnError() throws IOException {
    int firstMember = gzip("one\n").length;
    byte[] whole = gzip("one\n", "two\n");
    for (int length = 2; length <= whole.length + 1; length++) {
      Result result = run("summarize", Arrays.copyOf(whole, length));
      boolean complete = length == firstMember || length >= whole.length; // a zero is padding
      assertThat(result.status()).as("%s bytes", length).isEqualTo(complete ? 0 : 1);
      assertThat(result.err().contains("gzip")).isNotEqualTo(complete);
    }
    Files.write(directory.resolve("in.gz"), gzip(numbers(0, 50_000), numbers(50_000, 99_000)));
    assertThat(ok("filter -v @empty @in.gz").equals(numbers(0, 99_000))).isTrue();
  }

  @Test
  void whatZcatReadsIsRead() throws IOException {
    byte[] empty = gzip("");
    ByteArrayOutputStream many = new ByteArrayOutputStream();
    many.write(gzip("a\nb"));
    for (int i = 0; i < 20_000; i++) {
      many.write(empty);
    }
    many.write(gzip("\na\n"));
    many.write(new byte[512]);
    byte[] fromCompress = Base64.getDecoder().decode("H52QYRSIURAQ");
    for (byte[] input : List.of(many.toByteArray(), fromCompress)) {
      assertThat(run("filter -v @empty", input)).isEqualTo(new Result(0, "a\nb\na\n", ""));
    }
    many.write("more".getBytes(StandardCharsets.UTF_8));
    assertThat(run("filter -v @empty", many.toByteArray()))
        .matches(result -> result.status() == 1 && result.out().equals("a\nb\na\n"));
  }

  /** Each sample is what the format's own tool made of a file with the line {@code a}. */
  @ParameterizedTest
  @CsvSource({
    "bzip2, QlpoOTFBWSZTWWM+1uIAAADBAAAQIAAgACEAgrF3JFOFCQYz7W4g",
    "xz, /Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQABYQoAAAATRz+4k51F1AABGgLcLqV+H7bzfQEAAAAABFla",
    "lzma, XQAAgAD//////////wAwgpz/////8AAAAA==",
    "zstd, KLUv/QRYEQAAYQpVyMwe",
    "lz4, BCJNGGRApwIAAIBhCgAAAACFlU2Z",
    "lz4, AiFMGAMAAAAgYQo="
  })
  void anotherCompressedFormatIsRefusedByName(String name, String sample) {
    Result result = run("add @empty --skip-bad", Base64.getDecoder().decode(sample));
    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("compressed with " + name, "0 lines were applied");
  }

  @Test
  void anArchiveOrASketchIsNeverTakenAsKeys() throws IOException {
    ByteArrayOutputStream tar = new ByteArrayOutputStream();
    try (TarArchiveOutputStream archive = new TarArchiveOutputStream(tar)) {
      archive.putArchiveEntry(new TarArchiveEntry("keys"));
      archive.closeArchiveEntry();
    }
    for (byte[] input : List.of(tar.toByteArray(), gzip(tar.toString(StandardCharsets.UTF_8)))) {
      assertThat(run("add @empty", input).err()).contains("format tar", "0 lines were applied");
    }
    assertThat(fails(1, "add @empty", "!<arch>\nkeys/\n")).contains("format ar");
    assertThat(fails(1, "add @empty @empty", "")).contains("it is a sketch");
    for (String text : List.of("0707011234\n", "x^2\n", "BZh\n", "PAR1\n", "a\0b\n")) {
      assertThat(ok("filter -v @empty", text.repeat(200))).isEqualTo(text.repeat(200));
    }
  }

  @Test
  void anOverLongLineCanBeSkipped() {
    String tooLong = "x".repeat(3 * RecordReader.MAX_RECORD_BYTES);
    Result result =
        run(
            "filter -v @empty --skip-bad",
            ("a\n" + tooLong + "\nb\n" + tooLong).getBytes(StandardCharsets.UTF_8));
    assertThat(result.out()).isEqualTo("a\nb\n");
    assertThat(result.err()).contains("skipped 2", "line 2", "limit");
  }

  @Test
  void numbersAreReadFromBytesAsJavaReadsThem() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 20_000; i++) {
      String text =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(-3, 22))
              .toString();
      byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
      assertThat(Numbers.plainReal(bytes, 0, bytes.length)).isEqualTo(Double.parseDouble(text));
    }
  }

  @Test
  void linesOfEveryLengthSurviveTheBuffers() {
    SplittableRandom random = new SplittableRandom(1);
    String lines =
        IntStream.range(0, 3000)
                .mapToObj(
                    i ->
                        (i % 3 == 0 ? "é" : "\u000b").repeat(1 + random.nextInt(1 << (i % 12)))
                            + "\n")
                .collect(Collectors.joining())
            + "x".repeat(RecordReader.MAX_RECORD_BYTES)
            + "\n";
    assertThat(ok("filter -v @empty", lines)).isEqualTo(lines);
    assertThat(fails(1, "add @empty", "a\n" + "x".repeat(RecordReader.MAX_RECORD_BYTES + 1)))
        .contains("line 2", "limit");
  }

  @Test
  void weightsAsSpreadsheetsSaveThemAreRead() {
    ok("create @c --type count-min --epsilon 0.1 --delta 0.1");
    ok("add @c --weighted", "a\t3.0\nb\t4\t\r\nc\t 5 \n");
    assertThat(ok("count @c")).isEqualTo("12\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "b 2|a tab",
        "b\t-1|negative",
        "b\t1.5|whole number",
        "b\t1,000|whole number",
        "b\t1.000|whole number",
        "b\t1e19|64 bits"
      })
  void aBadWeightStopsAtItsLine(String line, String cause) {
    ok("create @c --type count-min --epsilon 0.1 --delta 0.1");
    assertThat(fails(1, "add @c --weighted", "a\t5\r\n\n" + line + "\nc\t1\n"))
        .contains("line 3", cause, "1 line was applied");
    assertThat(ok("count @c")).isEqualTo("5\n");
  }
}
