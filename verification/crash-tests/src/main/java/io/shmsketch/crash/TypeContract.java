package io.shmsketch.crash;

import io.shmsketch.Health;
import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.internal.type.TypeDescriptor;
import io.shmsketch.membership.FuseFilter;
import io.shmsketch.store.Follower;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import java.nio.file.Path;

/** What every type promises in a file, checked from its descriptor alone. */
public final class TypeContract {
  private static final int KEYS = 100;

  private TypeContract() {}

  /** Throws {@link AssertionError} if a type breaks a promise. */
  public static <T extends Sketch> void check(SketchType<T> type, Path directory)
      throws IOException {
    if (!Samples.types().contains(type)) {
      checkFuseFilter(directory);
      return;
    }
    SketchSpec<T> spec = TypeDescriptor.exampleOf(type, 10 * KEYS);
    require(spec.type().equals(type), "its spec names another type");
    require(
        SketchSpec.fromBytes(spec.toByteArray()).parameters().equals(spec.parameters()),
        "its header does not read back");
    SketchFile file = SketchFile.at(directory.resolve("live.sketch"));
    SketchFile snapshot = SketchFile.at(directory.resolve("snapshot.sketch"));
    try (T writer = file.openOrCreate(spec);
        T reader = file.openReadOnly(type.handleClass())) {
      require(!Samples.holds(reader, KEYS), "it has keys before any are added");
      Samples.add(writer, 0, KEYS);
      require(Samples.holds(reader, KEYS), "a reader misses a writer's keys");
      require(refuses(reader, UnsupportedOperationException.class), "a reader takes updates");
      require(
          Samples.holds(Sketch.fromBytes(reader.toByteArray(), Sketch.class), KEYS),
          "an export loses keys");
      snapshot.writeSnapshotOf(reader);
      file.delete();
      require(refuses(writer, SketchRetiredException.class), "it takes updates once deleted");
      require(Samples.holds(reader, KEYS), "it stops answering once deleted");
    }
    try (T copy = snapshot.openOrCreate(spec)) {
      copy.verify();
      Samples.add(copy, KEYS, 2 * KEYS);
      require(Samples.holds(copy, 2 * KEYS), "a snapshot does not go on");
      require(copy.health().equals(Health.OK), "it is unhealthy within its capacity");
    }
  }

  /** A fuse filter takes no updates, so it changes only by being replaced. */
  private static void checkFuseFilter(Path directory) throws IOException {
    SketchFile file = SketchFile.at(directory.resolve("live.sketch"));
    Path snapshot = directory.resolve("snapshot.sketch");
    file.replace(Samples.fuseFilter(KEYS));
    try (Follower<FuseFilter> writer = file.follow(FuseFilter.class);
        Follower<FuseFilter> reader = file.followReadOnly(FuseFilter.class)) {
      FuseFilter first = reader.get();
      require(Samples.holds(first, KEYS), "a reader misses its keys");
      require(refuses(writer.get(), UnsupportedOperationException.class), "it takes updates");
      require(
          Samples.holds(Sketch.fromBytes(first.toByteArray(), Sketch.class), KEYS),
          "an export loses keys");
      SketchFile.at(snapshot).writeSnapshotOf(first);
      file.replace(Samples.fuseFilter(10 * KEYS));
      require(Samples.holds(reader.get(), 10 * KEYS), "a follower stays on the old filter");
      require(Samples.holds(first, KEYS), "it stops answering once replaced");
      file.reset();
      require(!Samples.holds(writer.get(), 1), "a reset leaves keys");
      file.restore(snapshot);
      reader.get().verify();
      require(Samples.holds(reader.get(), KEYS), "a snapshot loses keys");
    }
  }

  private static boolean refuses(Sketch sketch, Class<? extends RuntimeException> refusal) {
    try {
      Samples.add(sketch, KEYS, KEYS + 1);
      return false;
    } catch (RuntimeException e) {
      return refusal.isInstance(e);
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}
