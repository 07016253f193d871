package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A short seeded run of {@link ParserFuzzer}. For a long one, set the property fuzz.runs. */
class ParserFuzzTest {
  /**
   * Small sketches that DataSketches 6.2 wrote: Theta in its compact and compressed forms, and
   * HyperLogLog as a list, a set and an array of each width.
   */
  private static final List<String> DATASKETCHES_FORMS =
      List.of(
          "03030300001acc93030000000000803f000000000000004015f97dcbbd86a105c397fc1281709d1ee56b61eec8804420",
          "0204033d011acc930000000000000040032d0c35ee5befc8ae3efa70d1dfa7ab834e208fb6c9a844",
          "0201070803080200cbd7c2042bf2fb06",
          "03010708050800010800000081bc5d06862ff90dcbd7c204c1e9170575816607fc2d420a7b65e6082bf2fb06",
          "0a01070400080102c65a5653f5be40400000000000f00e40000000000000000005000000000000000300025222141106",
          "0a01070400000006c65a5653f5be40400000000000f00e4000000000000000000000000000000000441004433018c3500882700400",
          "0a0107040000000ac65a5653f5be40400000000000f00e400000000000000000000000000000000004010101030103060303050202020701");

  @TempDir Path corpus;

  @Test
  @Tag("slow")
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void noInputEscapesTheTypedErrors() throws IOException {
    for (SketchSpec<?> spec : Samples.specs(20)) {
      Sketch sketch = spec.allocateDirect();
      Samples.add(sketch, 0, 12);
      Files.write(corpus.resolve(spec.typeName()), sketch.toByteArray());
    }
    Files.write(corpus.resolve("fuse"), Samples.fuseFilter(12).toByteArray());
    for (String form : DATASKETCHES_FORMS) {
      Files.write(corpus.resolve(form.substring(0, 16)), HexFormat.of().parseHex(form));
    }
    Files.write(corpus.resolve("dense"), HyperLogLog.redisSpec().allocateDirect().toRedisValue());
    Files.write(
        corpus.resolve("sparse"),
        HexFormat.of().parseHex("48594c4c01000000000000000000008071a6844e57"));
    try (ChildJvm jazzer =
        ChildJvm.start(
            // The optimising compiler costs more on instrumented code than a short run gains.
            List.of("-XX:TieredStopAtLevel=1", "-Xmx512m", "-XX:MaxDirectMemorySize=256m"),
            Jazzer.class,
            "--target_class=" + ParserFuzzer.class.getName(),
            "--instrumentation_includes=io.shmsketch.**",
            "--reproducer_path=target",
            "-artifact_prefix=target/",
            "-seed=1",
            "-timeout=20",
            "-runs=" + Long.getLong("fuzz.runs", 10_000),
            corpus)) {
      assertThat(jazzer.finish()).contains("Done ");
    }
  }
}
