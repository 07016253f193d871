package io.shmsketch.cli.report;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.cli.text.Numbers;
import io.shmsketch.exact.CounterMap;
import io.shmsketch.frequency.KeyCount;
import io.shmsketch.frequency.TopKeysSketch;
import io.shmsketch.keyed.SketchMap;
import io.shmsketch.quantile.Distribution;
import io.shmsketch.quantile.Distribution.Bucket;
import io.shmsketch.quantile.DistributionSketch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** What one sketch holds, as Prometheus metrics. */
final class Contents {
  private static final double[] QUANTILES = {0.5, 0.9, 0.99, 0.999};

  /** So many give a bucket every 6%, for values that span a factor of 50,000. */
  private static final int MOST_BUCKETS = 256;

  /** A histogram has these series besides its buckets: +Inf, the sum and the count. */
  private static final int HISTOGRAM_TOTALS = 3;

  /** The sketch itself, or that of one key of a map. */
  private record Member(Labels labels, Sketch sketch, long weight) {}

  /** The metrics, by what follows the sketch's name in theirs. */
  final Map<String, Family> families = new LinkedHashMap<>();

  /** The keys that the limit on series left out. */
  long leftOut;

  private final Sketch whole;
  private final MetricsReport.Options options;
  private final SketchSpec<?> spec;

  /** The label of a counted key. In a map, {@code key} is taken. */
  private final String itemLabel;

  Contents(Sketch whole, MetricsReport.Options options) {
    this.whole = whole;
    this.options = options;
    this.spec = SketchMap.innerSpecOf(whole.spec()).orElse(whole.spec());
    this.itemLabel = whole instanceof SketchMap ? "item" : "key";
    if (is(DistributionSketch.class) && spec.hasTime()) {
      addRecentQuantiles();
    } else if (is(DistributionSketch.class)) {
      addHistograms();
    } else if (is(CounterMap.class)) {
      addCounters();
    } else if (is(TopKeysSketch.class)) {
      addTopKeys();
    } else {
      addCounts();
    }
  }

  /** Returns whether the first metric is a histogram or a summary. */
  boolean hasSuffixes() {
    return is(DistributionSketch.class);
  }

  private boolean is(Class<?> family) {
    return family.isAssignableFrom(spec.type().handleClass());
  }

  private Family family(String suffix, String type, String help) {
    return families.computeIfAbsent(suffix, absent -> new Family(type, help));
  }

  /** The counts of a window fall as well as rise, which a histogram's must not. */
  private void addRecentQuantiles() {
    Family quantiles = family("", "summary", "Quantiles of the values in the window.");
    Family counts = family("_values", "gauge", "How many values are in the window.");
    for (Member member : members(QUANTILES.length + 1)) {
      Distribution values = distributionOf(member);
      for (double q : QUANTILES) {
        Labels labels = member.labels.with("quantile", Numbers.print(q));
        quantiles.add(labels, values.isEmpty() ? Double.NaN : values.quantile(q));
      }
      counts.add(member.labels, values.count());
    }
  }

  /** The keys of a map get the same edges, so that Prometheus can add their buckets up. */
  private void addHistograms() {
    List<Double> edges = options.buckets();
    List<Member> members =
        members((edges.isEmpty() ? HistogramEdges.FEWEST : edges.size()) + HISTOGRAM_TOTALS);
    List<Distribution> all = members.stream().map(Contents::distributionOf).toList();
    if (edges.isEmpty() && !members.isEmpty()) {
      HistogramEdges range = new HistogramEdges();
      all.forEach(range::cover);
      edges = range.atMost(Math.min(MOST_BUCKETS, shareOf(members) - HISTOGRAM_TOTALS));
    }
    Family histogram = family("", "histogram", "Every value that has been recorded.");
    for (int i = 0; i < members.size(); i++) {
      addHistogram(histogram, members.get(i).labels, all.get(i), edges);
    }
  }

  private static void addHistogram(
      Family histogram, Labels labels, Distribution values, List<Double> edges) {
    List<Bucket> buckets = values.buckets();
    long below = 0;
    int next = 0;
    for (double edge : edges) {
      // A value that equals the edge belongs under it, even if it was rounded up.
      while (next < buckets.size() && buckets.get(next).low() <= edge) {
        below += buckets.get(next++).count();
      }
      if (edge < Double.POSITIVE_INFINITY) { // Every histogram gets that one below.
        histogram.add("_bucket", labels.with("le", Numbers.print(edge)), below);
      }
    }
    histogram.add("_bucket", labels.with("le", "+Inf"), values.count());
    histogram.add("_sum", labels, values.sum()).add("_count", labels, values.count());
  }

  private void addCounters() {
    Family counts = family("", "gauge", "The exact count of each key.");
    List<Member> members = members(whole instanceof SketchMap ? top() : 1);
    for (Member member : members) {
      CounterMap counters = (CounterMap) member.sketch;
      List<CounterMap.Entry> highest = counters.top(shareOf(members));
      for (CounterMap.Entry entry : highest) {
        counts.add(labelsOf(member, entry.key().bytes()), entry.count());
      }
      if (highest.size() == shareOf(members)) {
        leftOut += Math.max(0, counters.size() - highest.size());
      }
    }
  }

  private void addTopKeys() {
    Family counts = family("", "gauge", "The estimated counts of the most frequent keys.");
    for (Member member : members(top())) {
      for (KeyCount entry : ((TopKeysSketch) member.sketch).top(top()).certain()) {
        counts.add(labelsOf(member, entry.key()), entry.count());
      }
    }
  }

  private void addCounts() {
    String help =
        is(DistinctCounter.class) || is(ThetaSketch.class)
            ? "The estimated number of distinct keys."
            : "The keys that the sketch holds, or the weight that it has counted.";
    Family counts = family("", "gauge", help);
    for (Member member : members(1)) {
      counts.add(member.labels, member.weight);
    }
  }

  private Labels labelsOf(Member member, byte[] key) {
    return member.labels.withKey(itemLabel, key, spec.keyType());
  }

  private static Distribution distributionOf(Member member) {
    return ((DistributionSketch) member.sketch).distribution();
  }

  /** Returns how many keys one sketch may list. */
  private int top() {
    return Math.min(options.top(), options.maxSeries());
  }

  /** Returns how many series each member may have. */
  private int shareOf(List<Member> members) {
    return options.maxSeries() / members.size();
  }

  /** Returns as many of the busiest members as can have so many series each, in order of key. */
  private List<Member> members(int seriesEach) {
    Comparator<Member> byKey = Comparator.comparing(member -> member.labels.text());
    PriorityQueue<Member> busiest =
        new PriorityQueue<>(
            Comparator.comparingLong(Member::weight).thenComparing(byKey.reversed()));
    int room = options.maxSeries() / seriesEach;
    if (whole instanceof SketchMap<?> map) {
      map.forEach(
          (key, sketch) ->
              offer(
                  Labels.NONE.withKey("key", key.bytes(), map.spec().keyType()),
                  sketch,
                  busiest,
                  room));
    } else {
      offer(Labels.NONE, whole, busiest, room);
    }
    List<Member> members = new ArrayList<>(busiest);
    members.sort(byKey);
    return members;
  }

  private void offer(Labels labels, Sketch sketch, PriorityQueue<Member> busiest, int room) {
    busiest.add(new Member(labels, sketch, sketch.statistics().count()));
    if (busiest.size() > room) {
      busiest.remove();
      leftOut++;
    }
  }
}
