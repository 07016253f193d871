package io.shmsketch.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.Jazzer;
import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Effort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A short seeded run of {@link ParserFuzzer}. For a long one, set the property fuzz.runs. */
class ParserFuzzTest {
  @TempDir Path corpus;

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void noInputEscapesTheTypedErrors() throws IOException {
    for (SketchSpec<?> spec : Samples.specs(20)) {
      Sketch sketch = spec.allocateDirect();
      Samples.add(sketch, 0, 12);
      Files.write(corpus.resolve(spec.typeName()), sketch.toByteArray());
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
            "-runs=" + Long.getLong("fuzz.runs", Effort.of(2000, 10_000)),
            corpus)) {
      assertThat(jazzer.finish()).contains("Done ");
    }
  }
}
