package io.shmsketch.benchmarks.suites;

import static io.shmsketch.benchmarks.setup.Settings.DEPTH;
import static io.shmsketch.benchmarks.setup.Settings.FPP;
import static io.shmsketch.benchmarks.setup.Size.IN_CACHE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shmsketch.benchmarks.setup.Keys;
import io.shmsketch.benchmarks.setup.Scratch;
import io.shmsketch.benchmarks.setup.Settings;
import io.shmsketch.benchmarks.setup.Texts;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Loop;
import io.shmsketch.cardinality.HyperLogLog;
import io.shmsketch.cardinality.ThetaSketch;
import io.shmsketch.frequency.CountMinSketch;
import io.shmsketch.frequency.HeavyHitters;
import io.shmsketch.frequency.StreamSummary;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.CuckooFilter;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.testkit.KeyStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.theta.UpdateSketch;
import org.fastfilter.Filter;
import org.fastfilter.bloom.BlockedBloom;
import org.fastfilter.cuckoo.Cuckoo16;
import org.fastfilter.xor.Xor8;

/**
 * Each family with {@code String} keys of 15 to 40 characters, beside its fastest peer. A peer that
 * takes only hashes gets them from rapidhash, the fastest of hash4j's functions on such text. Half
 * of the lookups hit.
 */
final class TextKeySuite extends FilterSuite {
  private static final Hasher64 HASH = Hashing.rapidhashV3();
  private static final String STRINGS = ", String keys";
  private static final String HASHED = "hash4j and FastFilter";
  private static final int KEYS = IN_CACHE.keys();

  TextKeySuite() {
    timeFilter(
        "Bloom", 1.3, () -> filled(emptyBloom(FPP)), keys -> BlockedBloom.construct(keys, 11));
    timeFilter(
        "Cuckoo", 1, () -> filled(Scratch.mapped(CuckooFilter.spec(KEYS))), Cuckoo16::construct);
    timeFilter("Fuse", 1, TextKeySuite::fuse, Xor8::construct);
    timeDistinctCounts();
    timeCounts();
    timeEncoding();
  }

  private void timeFilter(
      String type, double goal, Callable<MembershipFilter> ours, Function<long[], Filter> peer) {
    String row = type + " lookup" + STRINGS;
    time(row, () -> testing(Texts::varied, ours.call()::mightContain));
    time(
        row + ": " + HASHED,
        () -> {
          Filter filter =
              peer.apply(held().mapToObj(Texts::varied).mapToLong(HASH::hashCharsToLong).toArray());
          return testing(Texts::varied, key -> filter.mayContain(HASH.hashCharsToLong(key)));
        });
    goalAgainst(HASHED, row, goal);
  }

  private void timeDistinctCounts() {
    String hll = "HyperLogLog add" + STRINGS;
    time(hll + ALONE, () -> adding(Scratch.mapped(HyperLogLog.spec(14).singleWriter())::add));
    time(
        hll + ": hash4j",
        () -> {
          var sketch = com.dynatrace.hash4j.distinctcount.HyperLogLog.create(14);
          return adding(key -> sketch.add(HASH.hashCharsToLong(key)));
        });
    goalAgainst("hash4j", hll + ALONE, 1.3);
    String theta = "Theta add" + STRINGS;
    time(theta, () -> adding(Scratch.mapped(ThetaSketch.spec(256))::add));
    time(
        theta + ": DataSketches",
        () -> adding(UpdateSketch.builder().setNominalEntries(256).build()::update));
    goalAgainst("DataSketches", theta, 1);
  }

  private void timeCounts() {
    String add = "Count-Min add" + STRINGS;
    int width = Settings.width(IN_CACHE);
    time(
        add + ALONE,
        () -> adding(Scratch.mapped(CountMinSketch.specOfSize(width, DEPTH).singleWriter())::add));
    time(
        add + ": Spark",
        () ->
            adding(org.apache.spark.util.sketch.CountMinSketch.create(DEPTH, width, 1)::addString));
    goalAgainst("Spark", add + ALONE, 2);

    String peer = "Top keys add" + STRINGS + ": DataSketches";
    String heavy = "Heavy hitters add" + STRINGS + ALONE;
    String summary = "Stream-Summary add" + STRINGS + ALONE;
    time(heavy, () -> zipf(Scratch.mapped(HeavyHitters.spec(0.001).singleWriter())::add));
    time(summary, () -> zipf(Scratch.mapped(StreamSummary.spec(1000).singleWriter())::add));
    time(peer, () -> zipf(new ItemsSketch<String>(4096)::update));
    goal(heavy, peer, 1);
    goal(summary, peer, 1);
  }

  /** Shows what the encoding of text adds to a call. */
  private void timeEncoding() {
    String ascii = "Bloom lookup of 20 ASCII characters";
    String bytes = "the same key as byte[]";
    time(ascii, () -> testing(Texts::id, halfOfTheIds()::mightContain));
    time(
        ascii + ": " + bytes,
        () -> testing(n -> Texts.id(n).getBytes(UTF_8), halfOfTheIds()::mightContain));
    time(
        "Bloom lookup of 12 characters, not ASCII",
        () -> testing(Texts::notAscii, fullBloom(FPP)::mightContain));
    goalAgainst(bytes, ascii, 1 / 1.25);
  }

  /** Returns the numbers of the keys in a filter, which are the even ones. */
  private static LongStream held() {
    return LongStream.range(0, KEYS).map(number -> 2 * number);
  }

  private static MembershipFilter filled(BloomFilter filter) {
    held().mapToObj(Texts::varied).forEach(filter::add);
    return filter;
  }

  private static MembershipFilter filled(CuckooFilter filter) {
    held().mapToObj(Texts::varied).forEach(filter::add);
    return filter;
  }

  private static MembershipFilter fuse() throws IOException {
    FuseFilter.Builder builder = FuseFilter.builder(1 / 255.0);
    held().mapToObj(Texts::varied).forEach(builder::add);
    return FuseSuite.mapped(builder.build());
  }

  private static BloomFilter halfOfTheIds() throws IOException {
    BloomFilter filter = emptyBloom(FPP);
    held().mapToObj(Texts::id).forEach(filter::add);
    return filter;
  }

  private static <K> Loop testing(LongFunction<K> keyOf, Predicate<K> test) {
    var keys = LongStream.range(0, Case.KEYS).mapToObj(keyOf).toList();
    return Loop.testing(inTurn(), index -> test.test(keys.get((int) index))).on(test);
  }

  private static Loop adding(Consumer<String> add) {
    var keys = LongStream.range(0, Case.KEYS).mapToObj(Texts::varied).toList();
    return Loop.updating(inTurn(), index -> add.accept(keys.get((int) index))).on(add);
  }

  /** Each string is new, as a request's would be, so none has its hash code cached. */
  private static Loop zipf(Consumer<String> add) {
    String[] keys = new String[Case.KEYS];
    SplittableRandom seeds = new SplittableRandom(1);
    Keys source =
        indices -> {
          long[] ranks = KeyStream.ZIPF.keys(keys.length, 1_000_000, seeds.nextLong());
          Arrays.setAll(keys, i -> Texts.varied(ranks[i]));
          inTurn().fill(indices);
        };
    return Loop.updating(source, index -> add.accept(keys[(int) index])).on(add);
  }

  private static Keys inTurn() {
    return indices -> Arrays.setAll(indices, i -> i);
  }
}
