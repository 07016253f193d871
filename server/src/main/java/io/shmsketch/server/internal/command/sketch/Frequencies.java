package io.shmsketch.server.internal.command.sketch;

import io.shmsketch.SketchSpec;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The {@code CMS} commands. A client's sketch is a {@link CountMinSketch}. */
public final class Frequencies {
  private static final String ABSENT = "CMS: key does not exist";

  private Frequencies() {}

  public static void initbydim(Call call) throws IOException {
    long width = Numbers.integer(call.word(2), 1, Long.MAX_VALUE, "CMS: invalid width");
    long depth = Numbers.integer(call.word(3), 1, Integer.MAX_VALUE, "CMS: invalid depth");
    reserve(call, CountMinSketch.specOfSize(width, (int) depth));
  }

  public static void initbyprob(Call call) throws IOException {
    double epsilon = Reserving.share(call.word(2), "CMS: invalid overestimation value");
    double delta = Reserving.share(call.word(3), "CMS: invalid prob value");
    reserve(call, CountMinSketch.spec(epsilon, delta));
  }

  public static void incrby(Call call) throws IOException {
    if (call.size() % 2 != 0) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    for (int i = 3; i < call.size(); i += 2) {
      if (Numbers.integer(call.word(i), "CMS: Cannot parse number") < 0) {
        throw new Refusal("CMS: Number cannot be negative");
      }
    }
    FrequencySketch sketch = Reserving.reservedToAdd(call, FrequencySketch.class, ABSENT);
    Members.requireFit(sketch.spec(), call.request(), 2, 2);
    call.runForEachWord(
        reply -> {
          reply.array(call.size() / 2 - 1);
          for (int i = 2; i < call.size(); i += 2) {
            Bytes item = call.member(sketch, i);
            sketch.add(
                item.array(), item.offset(), item.length(), Numbers.integer(call.word(i + 1)));
            reply.integer(estimate(sketch, call, i));
          }
        });
  }

  public static void query(Call call) throws IOException {
    FrequencySketch sketch = Reserving.reserved(call, call.key(), FrequencySketch.class, ABSENT);
    call.answerEach(2, (reply, i) -> reply.integer(estimate(sketch, call, i)));
  }

  public static void info(Call call) throws IOException {
    FrequencySketch sketch = Reserving.reserved(call, call.key(), FrequencySketch.class, ABSENT);
    call.runReading(
        sketch,
        reply -> {
          reply.map(3);
          reply.status("width").integer(Reserving.parameter(sketch, "width"));
          reply.status("depth").integer(Reserving.parameter(sketch, "depth"));
          reply.status("count").integer(sketch.total());
        });
  }

  /** The key becomes the sum of the sources. What it held counts only if it is one of them. */
  public static void merge(Call call) throws IOException {
    CountMinSketch target = Reserving.reserved(call, call.key(), CountMinSketch.class, ABSENT);
    List<CountMinSketch> sources = Reserving.sources(call, CountMinSketch.class, ABSENT);
    requireUnitWeights(call, sources.size());
    sources.forEach(source -> target.spec().requireMerges(source.spec()));
    List<CountMinSketch> others = new ArrayList<>(sources);
    boolean isSource = others.remove(target);
    boolean inPlace = isSource ? !others.contains(target) : target.total() == 0;
    SketchFile file = inPlace ? null : Reserving.fileToReplace(call);
    call.runCosting(
        Reserving.sizeOf(sources),
        reply -> {
          if (file == null) {
            others.forEach(target::merge);
          } else {
            file.replace(target.spec(), sum -> sources.forEach(((CountMinSketch) sum)::merge));
          }
          reply.ok();
        });
  }

  static long estimate(FrequencySketch sketch, Call call, int index) {
    Bytes item = call.memberIfPossible(sketch, index);
    return item == null ? 0 : sketch.estimate(item.array(), item.offset(), item.length());
  }

  private static void reserve(Call call, SketchSpec<CountMinSketch> spec) throws IOException {
    Reserving.reserve(call, spec.textKeys(), 0, "CMS: key already exists");
  }

  private static void requireUnitWeights(Call call, int sources) {
    int at = 3 + sources;
    if (at < call.size() && (!call.word(at).is("WEIGHTS") || call.size() != at + 1 + sources)) {
      throw new Refusal("CMS: wrong number of keys/weights");
    }
    for (int i = at + 1; i < call.size(); i++) {
      if (!call.word(i).is("1")) {
        throw Refusal.unsupported("weights other than 1");
      }
    }
  }
}
