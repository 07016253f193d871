package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Mergeable;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.store.SketchFile;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Structures whose keys alone are larger than the heap are still copied, merged and checked. */
class SmallHeapTest {
  private static final int KEYS = 36_000;
  private static final int KEY_BYTES = 1024;

  enum Type {
    STREAM_SUMMARY,
    HEAVY_HITTERS,
    SORTED_SET;

    SketchSpec<?> spec() {
      return switch (this) {
        case STREAM_SUMMARY -> StreamSummary.spec(KEYS, KEY_BYTES);
        case HEAVY_HITTERS -> HeavyHitters.spec(1e-4, KEY_BYTES);
        case SORTED_SET -> SkipListSet.spec(KEYS, KEY_BYTES);
      };
    }
  }

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(Type.class)
  @Tag("slow")
  void aCopyAMergeAndACheckFitIn32Megabytes(Type type) throws IOException {
    List<String> flags = List.of("-Xmx32m", "-XX:MaxDirectMemorySize=32m");
    try (ChildJvm child = ChildJvm.start(flags, Child.class, type, directory)) {
      assertThat(child.finish())
          .isEqualTo(type == Type.SORTED_SET ? "copy: true" : "copy: true\nmerge: true");
    }
  }

  static final class Child {
    private static final ByteBuffer KEY = ByteBuffer.allocate(KEY_BYTES);

    private Child() {}

    public static void main(String[] args) throws IOException {
      SketchSpec<?> spec = Type.valueOf(args[0]).spec();
      Sketch source = SketchFile.at(Path.of(args[1], "source.sketch")).openOrCreate(spec);
      for (int i = 0; i < KEYS; i++) {
        if (source instanceof SkipListSet set) {
          set.put(key(i), weight(i));
        } else {
          ((TopKeysSketch) source).add(key(i), weight(i));
        }
      }

      // A replace copies as a snapshot does, and leaves a file that can be merged into.
      SketchFile file = SketchFile.at(Path.of(args[1], "copy.sketch"));
      file.replace(source);
      Sketch copy = file.open(Sketch.class);
      copy.verify();
      System.out.println("copy: " + isMultiple(copy, source, 1));
      if (copy instanceof Mergeable target) {
        target.merge(source);
        copy.verify();
        System.out.println("merge: " + isMultiple(copy, source, 2));
      }
    }

    private static boolean isMultiple(Sketch result, Sketch source, int times) {
      return result.statistics().count() == times * source.statistics().count()
          && result.statistics().fill() > source.statistics().fill() * 0.9
          && IntStream.range(0, KEYS).allMatch(i -> count(result, i) == times * count(source, i));
    }

    private static long count(Sketch sketch, int index) {
      return sketch instanceof SkipListSet set
          ? (long) set.score(key(index))
          : ((TopKeysSketch) sketch).estimate(key(index));
    }

    private static ByteBuffer key(int index) {
      return KEY.putInt(0, index);
    }

    private static int weight(int index) {
      return 1 + index % 1000;
    }
  }
}
