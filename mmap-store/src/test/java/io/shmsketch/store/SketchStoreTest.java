package io.shmsketch.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shmsketch.Sketch;
import io.shmsketch.SketchFormatException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.internal.type.Header;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.testkit.Allocations;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Effort;
import io.shmsketch.testkit.Race;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SketchStoreTest {
  private static final SketchSpec<BloomFilter> SPEC = BloomFilter.spec(1000, 0.001);

  @TempDir Path directory;
  private SketchStore store;

  @BeforeEach
  void open() throws IOException {
    store = SketchStore.open(directory);
  }

  @AfterEach
  void close() {
    store.close();
  }

  private static String mode(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }

  @Test
  void aReopenedFileAnswersTheSame() throws IOException {
    BloomFilter filter = store.openOrCreate("orders", SPEC.textKeys());
    filter.add("a");
    store.preTouch();
    store.flush();
    assertThat(store.open("orders", BloomFilter.class)).isSameAs(filter);
    byte[] export = filter.toByteArray();
    store.close();
    assertThatThrownBy(() -> filter.add("b")).hasMessageContaining("closed");
    assertThatThrownBy(store::list).hasMessageContaining("closed");
    store = SketchStore.open(directory);
    assertThat(store.openOrCreate("orders", SPEC).toByteArray()).isEqualTo(export);
    assertThat(
            Sketch.fromBytes(Files.readAllBytes(directory.resolve("orders.sketch")), Sketch.class)
                .toByteArray())
        .isEqualTo(export);
    Files.write(directory.resolve("export.sketch"), export);
    assertThat(store.open("export", DedupFilter.class).add("a")).isFalse();
    assertThat(store.list()).containsExactly("export", "orders");
  }

  @Test
  void anotherSpecIsRefusedByFieldAndChangesNothing() throws IOException {
    SketchFile.at(directory.resolve("x.sketch")).openOrCreate(SPEC.textKeys()).close();
    byte[] before = Files.readAllBytes(directory.resolve("x.sketch"));
    Map<String, SketchSpec<?>> others =
        Map.of(
            "capacity 1000, but 2000", BloomFilter.spec(2000, 0.001),
            "fpp 0.001, but 0.01", BloomFilter.spec(1000, 0.01),
            "seed 0, but 1", SPEC.withSeed(1),
            "keys text, but long", SPEC.longKeys(),
            "type bloom, but hll", HyperLogLog.spec(4));
    others.forEach(
        (message, spec) ->
            assertThatThrownBy(() -> store.openOrCreate("x", spec))
                .isInstanceOf(SpecMismatchException.class)
                .hasMessageContaining(message));
    assertThatThrownBy(() -> store.open("x", HyperLogLog.class)).hasMessageContaining("type bloom");
    assertThat(Files.readAllBytes(directory.resolve("x.sketch"))).isEqualTo(before);
  }

  @Test
  void aForeignTruncatedOrFlippedFileIsATypedErrorAndChangesNothing() throws IOException {
    store.openOrCreate("good", SPEC);
    byte[] good = Files.readAllBytes(directory.resolve("good.sketch"));
    List<byte[]> bad = new ArrayList<>(List.of("some text\n".getBytes(UTF_8)));
    IntStream.of(0, 100, 256, good.length - 1)
        .forEach(length -> bad.add(Arrays.copyOf(good, length)));
    for (int at = 0; at < Header.BYTES; at++) {
      bad.add(good.clone());
      bad.get(bad.size() - 1)[at] ^= (byte) (1 + at % 255);
    }
    Path file = directory.resolve("bad.sketch");
    for (byte[] bytes : bad) {
      Files.write(file, bytes);
      assertThatThrownBy(() -> store.openOrCreate("bad", SPEC))
          .isInstanceOf(SketchFormatException.class)
          .hasMessageStartingWith(file + ": ");
      assertThat(Files.readAllBytes(file)).isEqualTo(bytes);
    }
    Files.writeString(file, "precious");
    assertThatThrownBy(() -> store.delete("bad")).hasMessageContaining("not a sketch");
    assertThatThrownBy(() -> store.replace("bad", SPEC, filter -> {}))
        .hasMessageContaining("not a sketch");
    assertThat(Directories.names(directory)).containsExactly("bad.sketch", "good.sketch");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "..", "../x", "a/b", "/etc/x", ".hidden", "a\\b", "a\nb"})
  void aNameCannotLeaveTheDirectory(String name) {
    assertThatThrownBy(() -> store.openOrCreate(name, SPEC))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void filesArePrivateUnlessAskedAndKeepTheirModeWhenReplaced() throws IOException {
    store.openOrCreate("private", SPEC);
    assertThat(mode(directory.resolve("private.sketch"))).isEqualTo("rw-------");
    Path shared = directory.resolve("a/b");
    try (SketchStore group = SketchStore.open(shared, FileAccess.GROUP);
        SketchStore plain = SketchStore.open(shared)) {
      group.openOrCreate("x", SPEC);
      plain.replace(
          "x",
          GrowingBloomFilter.spec(10, 0.01),
          filter -> filter.addAll(LongStream.range(0, 99).toArray()));
    }
    assertThat(mode(shared)).isEqualTo("rwxrwx---");
    assertThat(Directories.names(shared)).hasSize(1);
    for (String name : Directories.names(shared)) {
      assertThat(mode(shared.resolve(name))).isEqualTo("rw-rw----");
    }
  }

  @Test
  void aSketchLargerThanTheDiskIsRefusedAtOnce() throws IOException {
    SketchSpec<BloomFilter> huge = BloomFilter.spec(700_000_000_000L, 0.01);
    assumeTrue(Files.getFileStore(directory).getUsableSpace() < huge.sizeInBytes());
    assertThatThrownBy(() -> store.openOrCreate("x", huge))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("no space left");
    assertThat(Directories.names(directory)).isEmpty();
  }

  @Test
  void replacingRetiresTheOldFileAndFollowersMoveOn() throws IOException {
    BloomFilter old = store.openOrCreate("list", SPEC);
    old.add("old");
    try (SketchStore reader = SketchStore.openReadOnly(directory)) {
      Supplier<BloomFilter> follower = reader.follow("list", BloomFilter.class);
      assertThat(Allocations.of(() -> follower.get().mightContain("old"))).isZero();
      assertThatThrownBy(() -> store.replace("list", SPEC, filter -> filter.add((String) null)))
          .isInstanceOf(NullPointerException.class);
      assertThat(old.isLive()).isTrue();

      BloomFilter rebuilt = BloomFilter.spec(50, 0.001).allocateDirect();
      rebuilt.add("new");
      store.replace("list", rebuilt);
      assertThatThrownBy(() -> old.add("old")).isInstanceOf(SketchRetiredException.class);
      assertThat(old.mightContain("old")).isTrue();
      assertThat(List.of(follower.get().mightContain("old"), follower.get().mightContain("new")))
          .containsExactly(false, true);

      assertThatThrownBy(() -> reader.delete("list")).hasMessageContaining("read-only");
      assertThat(store.delete("list")).isTrue();
      assertThat(store.delete("list")).isFalse();
      assertThatThrownBy(follower::get).hasCauseInstanceOf(NoSuchFileException.class);
      assertThat(Directories.names(directory)).isEmpty();
      store.openOrCreate("list", SPEC);
      assertThat(follower.get().mightContain("new")).isFalse();
    }
  }

  @Test
  void aFileRemovedByHandIsNotServedFromMemory() throws IOException {
    store.openOrCreate("x", SPEC).add(1);
    Files.delete(directory.resolve("x.sketch"));
    assertThat(store.openOrCreate("x", SPEC).mightContain(1)).isFalse();
  }

  @Test
  void aGrownFilterIsOneSketch() throws IOException {
    GrowingBloomFilter filter = store.openOrCreate("g", GrowingBloomFilter.spec(100, 1e-6));
    long[] keys = LongStream.range(0, 5000).toArray();
    try (SketchStore reader = SketchStore.openReadOnly(directory)) {
      GrowingBloomFilter view = reader.open("g", GrowingBloomFilter.class);
      filter.addAll(keys);
      assertThat(Arrays.stream(keys)).allMatch(view::mightContain);
    }
    assertThat(Directories.names(directory)).containsExactly("g.sketch");

    store.replace("g", filter);
    assertThat(Directories.names(directory)).containsExactly("g.sketch");
    GrowingBloomFilter packed = store.openOrCreate("g", GrowingBloomFilter.spec(100, 1e-6));
    packed.addAll(LongStream.range(5000, 50_000).toArray());
    assertThat(LongStream.range(0, 50_000)).allMatch(packed::mightContain);
    store.delete("g");
    assertThat(Directories.names(directory)).isEmpty();
  }

  @Test
  void threadsThatRaceForANameNeverLoseALiveFile() throws IOException {
    Race.run(
        4,
        thread -> {
          SketchFile file = SketchFile.at(directory.resolve("x.sketch"));
          for (int round = 0; round < Effort.of(40, 150); round++) {
            try (BloomFilter opened = file.openOrCreate(SPEC)) {
              if (thread % 2 == 0) {
                file.delete();
              } else {
                file.replace(SPEC, filter -> {});
              }
              assertThat(opened.isLive()).isFalse();
            }
          }
        });
    store.delete("x");
    assertThat(Directories.names(directory)).isEmpty();
  }
}
