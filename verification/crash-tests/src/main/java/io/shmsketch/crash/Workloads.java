package io.shmsketch.crash;

import io.shmsketch.Sketch;
import io.shmsketch.SketchType;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the workloads of the kill-and-stop harness, which cover every type that takes updates. A
 * type whose handle is {@code X} may have a class {@code XWorkload} in this package. One that has
 * no workload of its name gets the general one, which adds keys as {@link Samples} does.
 */
final class Workloads {
  private static final Map<String, Optional<Workload<?>>> OWN = new ConcurrentHashMap<>();

  private Workloads() {}

  static List<Workload<?>> all() {
    List<Workload<?>> all = new ArrayList<>(FilterWorkloads.all());
    all.addAll(CountingWorkloads.all());
    all.add(new SortedSetWorkload());
    for (SketchType<?> type : Samples.types()) {
      if (all.stream().noneMatch(workload -> workload.name.equals(type.name()))) {
        Workload<?> workload = ownOf(type).orElseGet(() -> general(type));
        all.add(workload);
        all.addAll(workload.variants());
      }
    }
    return all;
  }

  static Optional<Workload<?>> ownOf(SketchType<?> type) {
    return OWN.computeIfAbsent(type.handleClass().getSimpleName(), Workloads::load);
  }

  private static Optional<Workload<?>> load(String handle) {
    try {
      Class<?> found = Class.forName(Workloads.class.getPackageName() + "." + handle + "Workload");
      return Optional.of((Workload<?>) found.getDeclaredConstructor().newInstance());
    } catch (ClassNotFoundException none) {
      return Optional.empty();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot make the workload of " + handle, e);
    }
  }

  private static <T extends Sketch> Workload<T> general(SketchType<T> type) {
    return new Workload<>(type.name(), () -> TypeDescriptor.exampleOf(type, Workload.MAX_STEPS)) {
      @Override
      void step(T sketch, long key) {
        Samples.add(sketch, key, key + 1);
      }

      @Override
      boolean shows(T sketch, long key, int missing) {
        return Samples.holds(sketch, new long[] {key});
      }

      @Override
      void check(T sketch, Ledger ledger) {
        require(Samples.holds(sketch, ledger.acknowledged().toArray()), "a key was lost");
      }
    };
  }
}
