package io.shmsketch.server.internal.keyspace;

import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The work of a {@link Keyspace} that no command asks for. It is done a step at a time. */
public final class Upkeep {
  private final Index index;
  private final OpenSketches sketches;
  private final Queue<String> changed = new ArrayDeque<>();

  Upkeep(Index index, OpenSketches sketches) {
    this.index = index;
    this.sketches = sketches;
  }

  /** Takes in the names that the directory has at the start. */
  public void load(Set<String> names) throws IOException {
    index.load(names);
  }

  /** Notes names that may have come or gone. */
  public void changed(Set<String> names) {
    changed.addAll(names);
  }

  /** Notes whatever differs from a listing of the directory. */
  public void listed(Set<String> names) {
    Set<String> differing = new HashSet<>(names);
    index.names().stream().filter(name -> !differing.remove(name)).forEach(changed::add);
    changed.addAll(differing);
  }

  /**
   * Looks at one changed name or deletes one expired sketch. Returns true if there was neither.
   *
   * @param held a key whose file another thread may be making or changing, which is left for later
   */
  public boolean step(@Nullable Bytes held) throws IOException {
    if (!changed.isEmpty() && (held == null || !KeyNames.nameOf(held).equals(changed.peek()))) {
      index.refresh(changed.remove());
      return false;
    }
    Entry expired = index.pollExpired(held);
    if (expired != null) {
      index.delete(expired);
    }
    return expired == null;
  }

  /** Closes the sketches that are over the limit. */
  public void betweenCommands() {
    sketches.trim();
  }
}
