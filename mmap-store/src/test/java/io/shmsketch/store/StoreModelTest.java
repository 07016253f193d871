package io.shmsketch.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shmsketch.Sketch;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.membership.GrowingBloomFilter;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.testkit.ChildJvm;
import io.shmsketch.testkit.Directories;
import io.shmsketch.testkit.Effort;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Has three processes and an operator's shell do random things to one store, and compares every
 * answer and every file with a model that is only sets of keys.
 */
class StoreModelTest {
  private static final List<String> NAMES = List.of("filter", "set");
  private static final int STEPS = Effort.of(200, 700);
  private static final int MOST_KEYS = 800;

  /** The run goes on until it has met each of these. */
  private static final List<String> OUTCOMES =
      List.of(
          "add ok",
          "add retired",
          "open refused",
          "checkpoint refused",
          "snapshot refused",
          "live true");

  /** A file. Its replacements and snapshots share its family. */
  private static final class Model {
    final TreeSet<Integer> keys = new TreeSet<>();
    final Object family;
    boolean retired;

    Model(Object family, Collection<Integer> keys) {
      this.family = family;
      this.keys.addAll(keys);
    }

    Model copy() {
      return new Model(family, keys);
    }
  }

  /** A process, and the handles that it holds. */
  private record User(ChildJvm jvm, Map<String, Model> held) {
    String ask(Object... words) throws IOException {
      jvm.send(Arrays.stream(words).map(String::valueOf).collect(Collectors.joining(" ")));
      return jvm.readLine();
    }
  }

  private final Map<String, Model> live = new HashMap<>();
  private final Map<String, Model> saved = new HashMap<>();
  private final Map<String, Model> archived = new HashMap<>();
  private final Map<String, Model> exported = new HashMap<>();
  private final List<User> users = new ArrayList<>();
  private final Set<String> exercised = new HashSet<>();
  private Path directory;
  private int nextKey;

  @BeforeEach
  void start() throws IOException {
    directory = Directories.createInMemory();
    for (String place : List.of("live", "archive", "exports")) {
      Files.createDirectory(directory.resolve(place));
    }
    while (users.size() < 3) {
      users.add(startUser());
    }
  }

  @AfterEach
  void end() throws IOException {
    users.forEach(user -> user.jvm.close());
    Directories.delete(directory);
  }

  private User startUser() throws IOException {
    return new User(ChildJvm.start(Child.class, directory), new HashMap<>());
  }

  private Path file(String place, String name) {
    return directory.resolve(place).resolve(name + ".sketch");
  }

  @Test
  void theStoreAgreesWithTheModel() throws IOException {
    SplittableRandom random = new SplittableRandom(Long.getLong("seed", 1));
    for (int step = 1; step <= STEPS || !exercised.containsAll(OUTCOMES); step++) {
      int who = random.nextInt(users.size());
      User user = users.get(who);
      String name = NAMES.get(random.nextInt(NAMES.size()));
      switch (random.nextInt(27)) {
        case 0, 1, 2, 3 -> open(user, name);
        case 4 -> close(user, name);
        case 5 -> moveOut(name);
        case 6 -> copyOut(name);
        case 7 -> copyBack(name);
        case 8 -> {
          remove(name);
          copyBack(name);
        }
        case 9 -> remove(name);
        case 10 -> replace(user, name);
        case 11, 12, 19 -> snapshot(user, name);
        case 13, 14 -> checkpoint(user);
        case 15 -> delete(user, name);
        case 16 -> {
          reboot();
          if (random.nextBoolean()) {
            createUnawareOfSnapshots(name);
          }
        }
        case 17, 18 -> compact(user);
        default -> add(user, name, 1 + random.nextInt(9));
      }
      if (step % 200 == 0) {
        user.jvm.close();
        users.set(who, startUser());
      }
      compare("live", live, name);
      compare("saved", saved, name);
      compare("archive", archived, name);
      compare("exports", exported, name);
    }
  }

  private void expect(User user, String answer, Object... command) throws IOException {
    assertThat(user.ask(command)).as(Arrays.toString(command)).startsWith(answer);
    exercised.add(command[0] + " " + answer);
  }

  private boolean conflicts(String name) {
    return live.containsKey(name)
        && saved.containsKey(name)
        && !live.get(name).family.equals(saved.get(name).family);
  }

  private void open(User user, String name) throws IOException {
    close(user, name);
    live.computeIfAbsent(
        name,
        missing ->
            saved.containsKey(name) ? saved.get(name).copy() : new Model(new Object(), List.of()));
    expect(user, conflicts(name) ? "refused" : "ok", "open", name);
    if (!conflicts(name)) {
      user.held.put(name, live.get(name));
    }
  }

  private void close(User user, String name) throws IOException {
    if (user.held.remove(name) != null) {
      expect(user, "ok", "close", name);
    }
  }

  private void add(User user, String name, int count) throws IOException {
    Model file = user.held.get(name);
    if (file != null && nextKey + count <= MOST_KEYS) {
      expect(user, file.retired ? "retired" : "ok", "add", name, nextKey, nextKey + count);
      if (!file.retired) {
        IntStream.range(nextKey, nextKey + count).forEach(file.keys::add);
      }
      nextKey += count;
    }
  }

  private void moveOut(String name) throws IOException {
    if (live.containsKey(name)) {
      dropArchived(name);
      Files.move(file("live", name), file("archive", name));
      archived.put(name, live.remove(name));
    }
  }

  private void copyOut(String name) throws IOException {
    if (live.containsKey(name)) {
      dropArchived(name);
      Files.copy(file("live", name), file("archive", name));
      archived.put(name, live.get(name).copy());
    }
  }

  private void dropArchived(String name) throws IOException {
    Model old = archived.remove(name);
    for (User user : users) {
      if (old != null && old.equals(user.held.get(name))) {
        close(user, name);
      }
    }
    Files.deleteIfExists(file("archive", name));
  }

  private void copyBack(String name) throws IOException {
    if (archived.containsKey(name) && !live.containsKey(name)) {
      Files.copy(file("archive", name), file("live", name));
      live.put(name, archived.get(name).copy());
    }
  }

  private void remove(String name) throws IOException {
    Model old = live.remove(name);
    Files.deleteIfExists(file("live", name));
    for (User user : users) {
      if (old != null && old.equals(user.held.get(name))) {
        checkpoint(user);
        old.retired = true;
        add(user, name, 1);
        close(user, name);
        old.retired = false;
      }
    }
  }

  private void replace(User user, String name) throws IOException {
    Model predecessor = saved.getOrDefault(name, live.get(name));
    expect(user, "ok", "replace", name);
    retire(name);
    live.put(name, new Model(predecessor == null ? new Object() : predecessor.family, List.of(0)));
  }

  private void delete(User user, String name) throws IOException {
    expect(user, String.valueOf(live.containsKey(name) || saved.containsKey(name)), "delete", name);
    retire(name);
    saved.remove(name);
  }

  /**
   * The model does not change, so every handle must go on as it was. Each is asked at once, since
   * the next step may move the new file away before an idle handle has noticed it.
   */
  private void compact(User user) throws IOException {
    if (live.containsKey("set")) {
      expect(user, "ok", "compact", "set");
      for (User other : users) {
        if (other.held.containsKey("set")) {
          expect(other, String.valueOf(!other.held.get("set").retired), "live", "set");
        }
      }
    }
  }

  private void retire(String name) {
    Optional.ofNullable(live.remove(name)).ifPresent(old -> old.retired = true);
  }

  private void snapshot(User user, String name) throws IOException {
    Model source = user.held.get(name);
    if (source == null) {
      return;
    }
    if (exported.containsKey(name) && !exported.get(name).family.equals(source.family)) {
      expect(user, "refused", "snapshot", name, file("exports", name));
      Files.delete(file("exports", name));
    }
    expect(user, "ok", "snapshot", name, file("exports", name));
    exported.put(name, source.copy());
  }

  private void checkpoint(User user) throws IOException {
    boolean holdsUnsaved =
        user.held.values().stream().anyMatch(file -> !file.retired && !live.containsValue(file));
    boolean fails = holdsUnsaved || NAMES.stream().anyMatch(this::conflicts);
    expect(user, fails ? "refused" : "ok", "checkpoint", "all");
    live.forEach(
        (name, file) -> saved.compute(name, (same, old) -> conflicts(name) ? old : file.copy()));
  }

  /** Every process starts afresh, and finds tmpfs empty. */
  private void reboot() throws IOException {
    for (User user : users) {
      expect(user, "ok", "stop", "all");
      user.held.clear();
    }
    Directories.delete(directory.resolve("live"));
    Files.createDirectory(directory.resolve("live"));
    live.clear();
  }

  private void createUnawareOfSnapshots(String name) throws IOException {
    SketchFile.at(file("live", name)).openOrCreate(specOf(name)).close();
    live.put(name, new Model(new Object(), List.of()));
  }

  private static SketchSpec<?> specOf(String name) {
    return name.equals("set") ? SkipListSet.spec(MOST_KEYS, 8) : GrowingBloomFilter.spec(1, 1e-9);
  }

  private void compare(String place, Map<String, Model> models, String name) throws IOException {
    assertThat(Files.exists(file(place, name)))
        .as("%s/%s", place, name)
        .isEqualTo(models.containsKey(name));
    if (models.containsKey(name)) {
      try (Sketch sketch = SketchFile.at(file(place, name)).openReadOnly(Sketch.class)) {
        IntStream found = IntStream.rangeClosed(0, nextKey).filter(key -> Longs.has(sketch, key));
        assertThat(found.boxed().toList())
            .as("%s/%s", place, name)
            .isEqualTo(List.copyOf(models.get(name).keys));
      }
    }
  }

  /** Obeys one command a line, and answers each. */
  static final class Child {
    private final Map<String, Sketch> held = new HashMap<>();
    private final Path directory;
    private SketchStore store;

    private Child(Path directory) {
      this.directory = directory;
    }

    public static void main(String[] args) throws IOException {
      System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
      Child child = new Child(Path.of(args[0]));
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        try {
          System.out.println(child.obey(line.split(" ", -1)));
        } catch (SketchRetiredException e) {
          System.out.println("retired");
        } catch (IOException e) {
          System.out.println("refused: " + e);
        }
      }
    }

    private String obey(String[] words) throws IOException {
      if (store == null) {
        store =
            SketchStore.openWithSnapshots(directory.resolve("live"), directory.resolve("saved"));
      }
      String name = words[1];
      SketchSpec<?> spec = specOf(name);
      switch (words[0]) {
        case "open" -> held.put(name, store.openOrCreate(name, spec));
        case "close" -> held.remove(name).close();
        case "add" -> Longs.add(held.get(name), Long.parseLong(words[2]), Long.parseLong(words[3]));
        case "replace" -> store.replace(name, spec, built -> Longs.add(built, 0, 1));
        case "snapshot" -> SketchFile.at(Path.of(words[2])).writeSnapshotOf(held.get(name));
        case "checkpoint" -> store.checkpoint();
        case "compact" -> store.compact(name);
        case "live" -> {
          return String.valueOf(held.get(name).isLive());
        }
        case "delete" -> {
          return String.valueOf(store.delete(name));
        }
        default -> {
          store.close();
          store = null;
        }
      }
      return "ok";
    }
  }
}
