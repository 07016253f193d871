package io.shmsketch.benchmarks.suites;

import io.shmsketch.SketchType;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.timing.Case;
import io.shmsketch.benchmarks.timing.Specimen;
import io.shmsketch.benchmarks.timing.Suite;
import io.shmsketch.crash.Samples;
import io.shmsketch.testkit.RedisServer;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds every {@link Suite} in this package, so that a new one needs only a file of its own. */
public final class Suites {
  private static final List<Suite> ALL = find();

  private Suites() {}

  /** Returns every case, even if its peer cannot run here. */
  public static List<Case> cases() {
    return ALL.stream().flatMap(suite -> suite.cases().stream()).toList();
  }

  /**
   * Returns the cases that can run here and whose names contain a match, with the peers and shared
   * modes that their goals show beside them.
   */
  public static List<Case> matching(String regex) {
    Predicate<String> wanted = Pattern.compile(regex).asPredicate();
    Set<String> beside = new HashSet<>();
    for (Goal goal : goals()) {
      if (wanted.test(goal.ours())) {
        beside.addAll(List.of(goal.peer(), goal.shared()));
      }
    }
    return cases().stream()
        .filter(one -> wanted.test(one.name()) || beside.contains(one.name()))
        .filter(one -> !one.name().endsWith("Redis") || RedisServer.isInstalled())
        .toList();
  }

  public static Case named(String name) {
    return cases().stream().filter(one -> one.name().equals(name)).findAny().orElseThrow();
  }

  public static List<Goal> goals() {
    return ALL.stream().flatMap(suite -> suite.goals().stream()).toList();
  }

  /**
   * Returns specimens of every type that takes updates. Where no suite chooses them, the type's
   * descriptor does.
   */
  public static List<Specimen.Pair> specimens() {
    List<Specimen.Pair> pairs = new ArrayList<>();
    ALL.forEach(suite -> pairs.addAll(suite.specimens()));
    for (SketchType<?> type : Samples.types()) {
      if (pairs.stream().noneMatch(pair -> pair.small().spec().type().equals(type))) {
        pairs.add(
            new Specimen.Pair(
                Specimen.of(type, Specimen.SMALL), Specimen.of(type, Specimen.LARGE)));
      }
    }
    pairs.sort(Comparator.comparing(pair -> SketchType.all().indexOf(pair.small().spec().type())));
    return pairs;
  }

  private static List<Suite> find() {
    List<Suite> suites = new ArrayList<>();
    try (Stream<Path> files =
        Files.list(
            Path.of(Objects.requireNonNull(Suites.class.getResource("Suites.class")).toURI())
                .resolveSibling(""))) {
      for (String file :
          files
              .map(path -> path.getFileName().toString())
              .filter(name -> name.endsWith("Suite.class"))
              .toList()) {
        Class<?> type =
            Class.forName(Suites.class.getPackageName() + "." + file.replace(".class", ""));
        if (Suite.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
          suites.add(type.asSubclass(Suite.class).getDeclaredConstructor().newInstance());
        }
      }
    } catch (IOException | URISyntaxException | ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load the suites", e);
    }
    suites.sort(Comparator.comparing(suite -> suite.getClass().getName()));
    return suites;
  }
}
