package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import io.shmsketch.quantile.DistributionSketch;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;

/** The {@code TDIGEST} commands that ask. Each answers from one {@link Distribution}. */
public final class DigestQueries {
  private static final long RANK_IF_EMPTY = -2;
  private static final long RANK_IF_BEFORE_ALL = -1;

  private interface Question {
    void answer(Distribution values, Bytes word, Reply reply);
  }

  private DigestQueries() {}

  public static void extreme(Call call, double quantile) throws IOException {
    DistributionSketch sketch = find(call);
    call.runReading(
        sketch,
        reply -> {
          Distribution values = sketch.distribution();
          reply.real(values.isEmpty() ? Double.NaN : values.quantile(quantile));
        });
  }

  public static void quantile(Call call) throws IOException {
    askEach(
        call,
        (values, word, reply) -> {
          double share = share(word, "ERR T-Digest: quantile should be in [0,1]");
          long rank = Math.min(values.count() - 1, (long) (share * (double) values.count()));
          reply.real(valueAt(values, rank));
        });
  }

  public static void byRank(Call call, boolean reverse) throws IOException {
    askEach(
        call,
        (values, word, reply) -> {
          long rank =
              Numbers.integer(
                  word, 0, Long.MAX_VALUE, "ERR T-Digest: rank needs to be non negative");
          reply.real(valueAt(values, reverse ? values.count() - 1 - rank : rank));
        });
  }

  public static void cdf(Call call) throws IOException {
    askEach(
        call,
        (values, word, reply) -> {
          Place place = Place.of(values, Numbers.real(word, "ERR T-Digest: error parsing cdf"));
          reply.real(((double) place.below + (double) place.equal / 2) / (double) values.count());
        });
  }

  public static void rank(Call call, boolean reverse) throws IOException {
    askEach(
        call,
        (values, word, reply) -> {
          Place place = Place.of(values, Numbers.real(word, "ERR T-Digest: error parsing value"));
          long before = reverse ? values.count() - place.below - place.equal : place.below;
          if (before + place.equal == 0) {
            reply.integer(values.isEmpty() ? RANK_IF_EMPTY : RANK_IF_BEFORE_ALL);
          } else {
            reply.integer(before + place.equal / 2);
          }
        });
  }

  public static void trimmedMean(Call call) throws IOException {
    DistributionSketch sketch = find(call);
    String outside = "ERR T-Digest: low_cut_percentile and high_cut_percentile should be in [0,1]";
    double low = share(call.word(2), outside);
    double high = share(call.word(3), outside);
    if (low >= high) {
      throw new Refusal(
          "ERR T-Digest: low_cut_percentile should be lower than high_cut_percentile");
    }
    call.runReading(
        sketch,
        reply -> {
          Distribution values = sketch.distribution();
          double from = Math.floor(low * (double) values.count());
          double to = Math.ceil(high * (double) values.count());
          double sum = 0;
          double passed = 0;
          for (Bucket bucket : values.buckets()) {
            double end = passed + (double) bucket.count();
            sum += bucket.value() * Math.max(0, Math.min(end, to) - Math.max(passed, from));
            passed = end;
          }
          reply.real(sum / (to - from));
        });
  }

  public static void info(Call call) throws IOException {
    DistributionSketch sketch = find(call);
    call.runReading(
        sketch,
        reply -> {
          Distribution values = sketch.distribution();
          reply.map(9);
          reply.status("Compression").integer(Digests.compressionOf(sketch));
          reply.status("Capacity").integer(sketch.sizeInBytes() / Long.BYTES);
          reply.status("Merged nodes").integer(values.buckets().size());
          reply.status("Unmerged nodes").integer(0);
          reply.status("Merged weight").integer(values.count());
          reply.status("Unmerged weight").integer(0);
          reply.status("Observations").integer(values.count());
          reply.status("Total compressions").integer(0);
          reply.status("Memory usage").integer(sketch.sizeInBytes());
        });
  }

  /** How many values are below one, and how many cannot be told from it. */
  private record Place(long below, long equal) {
    static Place of(Distribution values, double value) {
      long below = 0;
      for (Bucket bucket : values.buckets()) {
        if (value <= bucket.high()) {
          return new Place(below, value >= bucket.low() ? bucket.count() : 0);
        }
        below += bucket.count();
      }
      return new Place(below, 0);
    }
  }

  private static void askEach(Call call, Question question) throws IOException {
    DistributionSketch sketch = find(call);
    call.runCosting(
        (call.size() - 2) * sketch.sizeInBytes(),
        reply -> {
          Distribution values = sketch.distribution();
          reply.array(call.size() - 2);
          for (int i = 2; i < call.size(); i++) {
            question.answer(values, call.word(i), reply);
          }
        });
  }

  /** A rank past either end has an infinite value. */
  private static double valueAt(Distribution values, long rank) {
    if (values.isEmpty()) {
      return Double.NaN;
    }
    if (rank < 0 || rank >= values.count()) {
      return rank < 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    return values.quantile(((double) rank + 0.5) / (double) values.count());
  }

  private static double share(Bytes word, String error) {
    double share = Numbers.real(word, error);
    if (share < 0 || share > 1) {
      throw new Refusal(error);
    }
    return share;
  }

  private static DistributionSketch find(Call call) throws IOException {
    return Reserving.reserved(call, call.key(), DistributionSketch.class, Digests.ABSENT);
  }
}
