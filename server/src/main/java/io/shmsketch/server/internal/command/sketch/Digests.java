package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.SketchSpec;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.quantile.QuantileSketch;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.List;

/**
 * The {@code TDIGEST} commands that create and change a sketch. A client's is a {@link
 * QuantileSketch} whose relative error is one over the compression.
 */
public final class Digests {
  static final String ABSENT = "ERR T-Digest: key does not exist";

  private static final long DEFAULT_COMPRESSION = 100;
  private static final long MIN_COMPRESSION = 10;
  private static final long MAX_COMPRESSION = 10_000;

  private Digests() {}

  public static void create(Call call) throws IOException {
    long compression = DEFAULT_COMPRESSION;
    if (call.size() == 4 && call.word(2).is("COMPRESSION")) {
      compression = compression(call.word(3));
    } else if (call.size() != 2) {
      throw Refusal.syntax();
    }
    Reserving.reserve(call, spec(compression), 0, "ERR T-Digest: key already exists");
  }

  public static void add(Call call) throws IOException {
    double[] values = new double[call.size() - 2];
    for (int i = 0; i < values.length; i++) {
      values[i] = Numbers.real(call.word(i + 2), "ERR T-Digest: error parsing val parameter");
    }
    Reserving.reservedToAdd(call, DistributionSketch.class, ABSENT)
        .recordAll(values, 0, values.length);
    call.reply().ok();
  }

  public static void reset(Call call) throws IOException {
    DistributionSketch sketch =
        Reserving.reserved(call, call.key(), DistributionSketch.class, ABSENT);
    SketchFile file = Reserving.fileToReplace(call);
    call.runReading(
        sketch,
        reply -> {
          file.reset();
          reply.ok();
        });
  }

  public static void merge(Call call) throws IOException {
    List<DistributionSketch> sources = Reserving.sources(call, DistributionSketch.class, ABSENT);
    long compression = sources.stream().mapToLong(Digests::compressionOf).max().orElseThrow();
    boolean override = false;
    for (int i = 3 + sources.size(); i < call.size(); i++) {
      if (call.word(i).is("COMPRESSION") && i + 1 < call.size()) {
        compression = compression(call.word(++i));
      } else if (call.word(i).is("OVERRIDE")) {
        override = true;
      } else {
        throw Refusal.syntax();
      }
    }
    SketchSpec<QuantileSketch> spec = spec(compression);
    boolean absent = Reserving.needsFile(call, DistributionSketch.class, true);
    if (absent) {
      Reserving.create(call, spec, 0, (made, reply) -> mergeAndAnswer(sources, made, reply));
      return;
    }
    DistributionSketch target = Reserving.reservedToAdd(call, DistributionSketch.class, ABSENT);
    SketchFile file = override ? Reserving.fileToReplace(call) : null;
    call.runCosting(
        Reserving.sizeOf(sources),
        reply -> {
          if (file == null) {
            mergeAndAnswer(sources, target, reply);
          } else {
            file.replace(spec, made -> mergeAndAnswer(sources, made, reply));
          }
        });
  }

  static long compressionOf(DistributionSketch sketch) {
    return Math.round(1 / sketch.error());
  }

  /** Goes by values, since the sources may have any accuracy, and one may be the target. */
  private static void mergeAndAnswer(
      List<DistributionSketch> sources, DistributionSketch target, Reply reply) {
    var buckets = sources.stream().flatMap(each -> each.distribution().buckets().stream()).toList();
    if (!buckets.stream().allMatch(bucket -> target.range().contains(bucket.value()))) {
      throw new Refusal("ERR T-Digest: a value is outside the range " + target.range());
    }
    buckets.forEach(bucket -> target.record(bucket.value(), bucket.count()));
    reply.ok();
  }

  private static long compression(Bytes word) {
    return Numbers.integer(
        word,
        1,
        Long.MAX_VALUE,
        "ERR T-Digest: compression parameter needs to be a positive integer");
  }

  private static SketchSpec<QuantileSketch> spec(long compression) {
    return QuantileSketch.spec(
        1.0 / Math.max(MIN_COMPRESSION, Math.min(compression, MAX_COMPRESSION)));
  }
}
