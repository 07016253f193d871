package io.shmsketch.internal.txn;

import static io.shmsketch.internal.txn.NodeLayout.NEXT;
import static io.shmsketch.internal.txn.NodeLayout.PREVIOUS;
import static io.shmsketch.internal.txn.NodeLayout.SCORE;
import static io.shmsketch.internal.txn.NodeLayout.SIZE;
import static io.shmsketch.internal.txn.NodeLayout.SPAN;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.KeyHasher;
import io.shmsketch.internal.KeyView;
import io.shmsketch.internal.Memory;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An ordinary sequential skip list with spans (Pugh), ordered by a signed {@code long} score and
 * then by member. A member keeps its node for life. All access is through a {@link Transaction} of
 * {@link #engine}.
 *
 * <p>The span of a level's last node is the number of nodes after it, so a body of zeros is empty.
 */
public final class SkipList {
  public static final Engine.Operation<SkipList> SIZE_OF = (tx, list, a, b) -> list.size(tx);

  /** A search leaves, for each level, the last node before its target and that node's place. */
  private static final int PLACES = 32;

  private final NodeLayout layout;
  private final Engine engine;
  private final Members members;
  private final KeyHasher hasher;
  private final int[] levels;
  private final Prefetcher prefetcher;

  public SkipList(Memory memory, NodeLayout layout, KeyHasher hasher) {
    this.layout = layout;
    this.engine = new Engine(memory, layout.words());
    this.members = new Members(layout);
    this.hasher = hasher;
    this.levels = IntStream.range(0, layout.levels()).map(layout::levelAddress).toArray();
    this.prefetcher = new Prefetcher(memory, layout, members, levels);
  }

  public NodeLayout layout() {
    return layout;
  }

  public Engine engine() {
    return engine;
  }

  public Members members() {
    return members;
  }

  /** See {@link Engine#batch}. An item may remove one member and add another. */
  public long batch(int from, int to, Runnable beforeCommit, Engine.Step step) {
    return engine.batch(from, to, layout.maxWrites(), beforeCommit, step);
  }

  public Prefetcher prefetcher() {
    return prefetcher;
  }

  public int size(Transaction tx) {
    return tx.get(SIZE);
  }

  /** Returns the node of a member, or 0. */
  public int find(Transaction tx, KeyView member) {
    return members.find(tx, member, member.hash(hasher));
  }

  public long score(Transaction tx, int node) {
    return tx.getLong(entry(0, node) + SCORE);
  }

  /** Returns the node after one; after 0, the first. */
  public int next(Transaction tx, int node) {
    return tx.get(entry(0, node) + NEXT);
  }

  /** Returns the node before one; before 0, the last. */
  public int previous(Transaction tx, int node) {
    return tx.get(entry(0, node) + PREVIOUS);
  }

  /** Adds a member that is absent to a list that has room, and returns its node. */
  public int insert(Transaction tx, KeyView member, long score) {
    int node = members.create(tx, member, member.hash(hasher));
    tx.add(SIZE, 1);
    seek(tx, score, member);
    link(tx, node, score);
    return node;
  }

  /** Removes a node. The caller's own key view is left alone. */
  public void delete(Transaction tx, int node) {
    KeyView member = members.view(tx, node);
    seek(tx, score(tx, node), member);
    unlink(tx, node);
    tx.add(SIZE, -1);
    members.free(tx, node, member.hash(hasher));
  }

  public void rescore(Transaction tx, int node, KeyView member, long score) {
    long old = score(tx, node);
    int neighbour = score > old ? next(tx, node) : previous(tx, node);
    if (score == old
        || neighbour == 0
        || (score > old ? score < score(tx, neighbour) : score > score(tx, neighbour))) {
      for (int level = 0; level < height(node); level++) { // it keeps its place
        tx.setLong(entry(level, node) + SCORE, score);
      }
      return;
    }

    seek(tx, old, member);
    unlink(tx, node);
    seek(tx, score, member);
    link(tx, node, score);
  }

  /**
   * Returns how many nodes are before a score and member, where no member comes before all. {@link
   * #found} is then the last of them.
   */
  public int seek(Transaction tx, long score, @Nullable KeyView member) {
    int[] path = tx.scratch();
    int node = 0;
    int place = 0;
    int hops = 0;
    int rejected = 0; // the node that stopped the level above stops this one too
    for (int level = levels.length - 1; level >= 0; level--) {
      int entry = entry(level, node);
      int next;
      while ((next = tx.get(entry + NEXT)) != rejected) {
        int nextEntry = entry(level, next);
        int order = Integer.compare(tx.get(nextEntry + SCORE), (int) (score >> Integer.SIZE));
        if (order > 0 || (order == 0 && !isBefore(tx, nextEntry, next, score, member))) {
          break;
        }
        members.requireFinite(++hops);
        place += level == 0 ? 1 : tx.get(entry + SPAN);
        node = next;
        entry = nextEntry;
      }
      rejected = next;
      path[level] = node;
      path[PLACES + level] = place;
    }
    return place;
  }

  private boolean isBefore(
      Transaction tx, int entry, int node, long score, @Nullable KeyView member) {
    long own = tx.getLong(entry + SCORE);
    return own < score || (own == score && member != null && members.compare(tx, node, member) < 0);
  }

  /** Returns the last node before the target of {@link #seek}, or 0. */
  public int found(Transaction tx) {
    return tx.scratch()[0];
  }

  /** Returns the node with {@code rank} nodes before it, which must exist. */
  public int atRank(Transaction tx, int rank) {
    int node = 0;
    int left = rank + 1;
    int hops = 0;
    for (int level = levels.length - 1; level >= 0; level--) {
      for (int next; left > 0 && (next = tx.get(entry(level, node) + NEXT)) != 0; node = next) {
        int span = level == 0 ? 1 : tx.get(entry(level, node) + SPAN);
        if (span > left) {
          break;
        }
        members.requireFinite(++hops);
        left -= span;
      }
    }
    return node;
  }

  private void link(Transaction tx, int node, long score) {
    int[] path = tx.scratch();
    int height = height(node);
    for (int level = 0; level < levels.length; level++) {
      int before = entry(level, path[level]);
      if (level >= height) {
        tx.add(before + SPAN, 1);
        continue;
      }
      int own = entry(level, node);
      int next = tx.get(before + NEXT);
      tx.setLong(own + SCORE, score);
      tx.set(own + NEXT, next);
      tx.set(before + NEXT, node);
      if (level == 0) {
        tx.set(own + PREVIOUS, path[0]);
        tx.set(entry(0, next) + PREVIOUS, node);
      } else {
        int passed = path[PLACES] - path[PLACES + level];
        tx.set(own + SPAN, tx.get(before + SPAN) - passed);
        tx.set(before + SPAN, passed + 1);
      }
    }
  }

  private void unlink(Transaction tx, int node) {
    int[] path = tx.scratch();
    int height = height(node);
    for (int level = 0; level < levels.length; level++) {
      int before = entry(level, path[level]);
      if (level >= height) {
        tx.add(before + SPAN, -1);
        continue;
      }
      if (tx.get(before + NEXT) != node) {
        throw new SketchDamagedException("a member is out of order");
      }
      int own = entry(level, node);
      int next = tx.get(own + NEXT);
      tx.set(before + NEXT, next);
      if (level == 0) {
        tx.set(entry(0, next) + PREVIOUS, path[0]);
      } else {
        tx.add(before + SPAN, tx.get(own + SPAN) - 1);
      }
    }
  }

  int height(int node) {
    return Math.min(levels.length, 1 + Integer.numberOfTrailingZeros(node) / 2);
  }

  int entry(int level, int node) {
    return entry(levels, level, node);
  }

  static int entry(int[] levels, int level, int node) {
    return levels[level] + (node >>> (2 * level)) * NodeLayout.ENTRY_WORDS;
  }
}
