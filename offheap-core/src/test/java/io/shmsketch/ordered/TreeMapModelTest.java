package io.shmsketch.ordered;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TreeMapModelTest {
  @Property(seed = "6", tries = 80)
  void agreesWithATreeMap(@ForAll long seed) throws IOException {
    SetModel.run(seed, 1500, new Model());
  }

  private static final class Model implements SetModel.Reference {
    private final Map<String, Double> scores =
        new TreeMap<>((a, b) -> Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8)));

    private Stream<Map.Entry<String, Double>> ordered(boolean descending) {
      List<Map.Entry<String, Double>> entries = new ArrayList<>(scores.entrySet());
      entries.sort(Map.Entry.comparingByValue()); // stable, so ties stay in byte order
      if (descending) {
        Collections.reverse(entries);
      }
      return entries.stream();
    }

    @Override
    public boolean put(String member, double score) {
      return scores.put(member, score) == null;
    }

    @Override
    public boolean putIf(String member, double score, List<String> options) {
      Double old = scores.get(member);
      boolean refused =
          old == null
              ? options.contains("XX")
              : options.contains("NX")
                  || (options.contains("GT") && score <= old)
                  || (options.contains("LT") && score >= old);
      if (!refused) {
        scores.put(member, score);
      }
      return !refused;
    }

    @Override
    public long removeByScore(double from, double to) {
      return removeListed(byScore(from, to, false));
    }

    @Override
    public long removeByRank(int from, int to) {
      return removeListed(byRank(from, to, false));
    }

    private long removeListed(List<String> entries) {
      entries.forEach(entry -> scores.remove(entry.substring(0, entry.indexOf('='))));
      return entries.size();
    }

    @Override
    public double increment(String member, double delta) {
      double sum = scores.getOrDefault(member, 0.0) + delta;
      if (!Double.isNaN(sum)) {
        scores.put(member, sum);
      }
      return sum;
    }

    @Override
    public boolean remove(String member) {
      return scores.remove(member) != null;
    }

    @Override
    public double score(String member) {
      return scores.getOrDefault(member, Double.NaN);
    }

    @Override
    public long rank(String member, boolean reverse) {
      return ordered(reverse).map(Map.Entry::getKey).toList().indexOf(member);
    }

    @Override
    public List<String> byScore(double from, double to, boolean descending) {
      return ordered(descending)
          .filter(
              e -> e.getValue() >= from && (e.getValue() < to || to == Double.POSITIVE_INFINITY))
          .map(Object::toString)
          .toList();
    }

    @Override
    public List<String> byRank(int from, int to, boolean descending) {
      return ordered(descending).limit(to).skip(from).map(Object::toString).toList();
    }
  }
}
