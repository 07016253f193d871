package io.shmsketch.benchmarks.timing;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.benchmarks.report.Goal;
import io.shmsketch.benchmarks.setup.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/**
 * Everything that is measured about one structure or topic: its cases and those of its peers, its
 * goals, and its specimens for the survey. A subclass declares them in its constructor. It creates
 * nothing there, since every JVM constructs every suite in order to find its one case.
 */
public abstract class Suite {
  /** What the name of an operation ends with when the sketch has a single writer. */
  protected static final String ALONE = Goal.SINGLE_WRITER;

  /** The suffixes of the two writer modes. */
  protected static final List<String> MODES = List.of("", ALONE);

  private final List<Case> cases = new ArrayList<>();
  private final List<Goal> goals = new ArrayList<>();
  private final List<Specimen.Pair> specimens = new ArrayList<>();

  public final List<Case> cases() {
    return List.copyOf(cases);
  }

  public final List<Goal> goals() {
    return List.copyOf(goals);
  }

  public final List<Specimen.Pair> specimens() {
    return List.copyOf(specimens);
  }

  /** Declares a case of which each run makes {@link Case#KEYS} operations, as a Loop does. */
  protected final void time(String name, Callable<Trial> setUp) {
    time(new Case(name, Case.KEYS, false, setUp));
  }

  protected final void time(Case one) {
    cases.add(one);
  }

  /** Declares the {@link Floor} of a case, on a mapping as large as that case's sketch. */
  protected final void floor(String of, Supplier<SketchSpec<?>> spec, Floor.Accesses accesses) {
    time(of + ": floor", () -> Floor.hashing(spec.get(), Keys.among(Long.MAX_VALUE), accesses));
  }

  /** Declares that one case should be {@code ratio} times as fast as another. */
  protected final void goal(String ours, String other, double ratio) {
    goal(new Goal(ours, other, ratio));
  }

  protected final void goal(Goal goal) {
    goals.add(goal);
  }

  /** Declares a goal against a peer's case for the same operation, whatever our writer mode. */
  protected final void goalAgainst(String peer, String ours, double ratio) {
    goal(ours, ours.replace(ALONE, "") + ": " + peer, ratio);
  }

  /** Returns a spec in one of the {@link #MODES}. */
  protected static <T extends Sketch> SketchSpec<T> in(String mode, SketchSpec<T> spec) {
    return mode.isEmpty() ? spec : spec.singleWriter();
  }

  /** Has the survey time every method of a structure. The large one starts with so many keys. */
  protected final void survey(SketchSpec<?> small, SketchSpec<?> large, int heldByLarge) {
    specimens.add(
        new Specimen.Pair(
            new Specimen(small, Specimen.SMALL / 2), new Specimen(large, heldByLarge)));
  }
}
