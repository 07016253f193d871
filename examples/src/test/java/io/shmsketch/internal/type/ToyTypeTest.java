package io.shmsketch.internal.type;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.KeyBatch;
import io.shmsketch.KeySink;
import io.shmsketch.SketchOption;
import io.shmsketch.Statistics;
import io.shmsketch.cli.Main;
import io.shmsketch.crash.FaultRun;
import io.shmsketch.crash.Samples;
import io.shmsketch.crash.TypeContract;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that a new type is a kernel, a layout with its descriptor, a handle, and one line. */
class ToyTypeTest {
  private static final SketchTypes.Entry LINE =
      new SketchTypes.Entry(999, "tally", "internal.type.ToyTypeTest$TallyLayout");

  @TempDir Path directory;

  /** The kernel counts keys, in several words so that writers seldom share one. */
  record Stripes(Memory memory, long base, int count) {
    void add(long hash) {
      memory.getAndAdd(base + Hashes.reduce(hash, count) * Long.BYTES, 1);
    }

    long sum() {
      return LongStream.range(0, count).map(i -> memory.getVolatile(base + i * Long.BYTES)).sum();
    }
  }

  record TallyLayout(int stripes) implements Layout<Tally> {
    private static final SketchOption STRIPES =
        new SketchOption("stripes", SketchOption.Kind.INTEGER, "N", "The words to count in.");

    static final TypeDescriptor<Tally> TYPE =
        new TypeDescriptor<>(
            "tally",
            Tally.class,
            words -> of(words[0]),
            List.of(STRIPES),
            options -> Spec.of(of(options.integer(STRIPES))),
            keys -> Spec.of(of(8)));

    static TallyLayout of(long stripes) {
      return new TallyLayout(Checks.intInRange("stripes", stripes, 1, 64));
    }

    @Override
    public TypeDescriptor<Tally> type() {
      return TYPE;
    }

    @Override
    public List<Parameter> parameters() {
      return List.of(Parameter.asked("stripes", stripes));
    }

    @Override
    public long bodyBytes() {
      return (long) stripes * Long.BYTES;
    }

    @Override
    public String accuracy() {
      return "an exact count";
    }

    @Override
    public Tally attach(Attachment attachment) {
      return new Tally(attachment, stripes);
    }
  }

  static final class Tally extends AbstractSketch implements KeySink {
    private final Stripes stripes;

    Tally(Attachment attachment, int count) {
      super(attachment);
      this.stripes = new Stripes(memory, Header.BYTES, count);
    }

    @Override
    public void addAll(long[] keys, int offset, int length) {
      add(hasher.groups(keys, offset, length));
    }

    @Override
    public void addAll(KeyBatch keys) {
      add(hasher.groups(keys));
    }

    private void add(KeyGroups groups) {
      try (groups) {
        while (groups.next()) {
          beforeUpdate();
          Arrays.stream(groups.hashes(), 0, groups.size()).forEach(stripes::add);
        }
      }
    }

    @Override
    public Statistics statistics() {
      return new Statistics(stripes.sum(), 0, 0, health());
    }
  }

  @BeforeEach
  void addTheLine() {
    SketchTypes.entries().add(LINE);
  }

  @AfterEach
  void removeTheLine() {
    SketchTypes.entries().remove(LINE);
  }

  @Test
  void theSamplesTheContractAndTheCrashHarnessTakeItUp() throws IOException {
    assertThat(Samples.specs()).contains(TallyLayout.TYPE.example(1));
    TypeContract.check(TallyLayout.TYPE, directory);
    assertThat(FaultRun.workloadNames()).contains("tally");
  }

  @Test
  void theCommandCreatesFillsAndReportsIt() throws IOException {
    Path file = directory.resolve("t.sketch");
    run("create", file, "--type", "tally", "--stripes", "4");
    run("add", file, Files.writeString(directory.resolve("keys"), "a\nb\na\n"));
    assertThat(run("info", file, "--json")).contains("\"stripes\":4", "\"count\":3");
  }

  private static String run(Object... args) throws IOException {
    try (ChildJvm command = ChildJvm.start(CommandWithTheLine.class, args)) {
      return command.finish();
    }
  }

  static final class CommandWithTheLine {
    public static void main(String[] args) {
      SketchTypes.entries().add(LINE);
      Main.main(args);
    }
  }
}
