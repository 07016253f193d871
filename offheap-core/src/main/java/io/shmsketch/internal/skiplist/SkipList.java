package io.shmsketch.internal.skiplist;

import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.EngineLayout;
import io.shmsketch.internal.txn.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Members in the order of a signed {@code long} score and then of their bytes, with a hash table
 * from each member to its node, which is the number of its record. The code is sequential, because
 * all access is through a {@link Transaction} of the {@link #engine}. Zeroed memory is an empty
 * list.
 *
 * <p>It is the deterministic skip list of Munro, Papadakis and Sedgewick, in its array form. The
 * entries of a level that lie between two taller ones share a block, which also makes it a counted
 * B+-tree. A search reads one block of each level, and a million members need six levels. With
 * random heights and a link per entry, it would read about four entries on each of ten levels.
 */
public final class SkipList {
  public static final Engine.Operation<SkipList> SIZE_OF = (tx, list, a, b) -> list.size(tx);

  private final NodeLayout layout;
  private final KeyHasher hasher;
  private final Engine engine;
  private final Members members;
  private final Blocks blocks;
  private final Finger finger;
  private final Levels levels;
  private final int maxWrites;

  /** Attaches to a list that nobody else can see yet, and whose updates so need no check. */
  public SkipList(Memory memory, long base, NodeLayout layout, KeyHasher hasher) {
    this(memory, base, layout, hasher, () -> {});
  }

  /** Attaches to a list. Its engine runs {@code beforeUpdate} before each commit. */
  public SkipList(
      Memory memory, long base, NodeLayout layout, KeyHasher hasher, Runnable beforeUpdate) {
    this.layout = layout;
    this.hasher = hasher;
    this.engine = new Engine(memory, new EngineLayout(base, layout.words()), beforeUpdate);
    this.maxWrites = layout.maxWrites();
    this.members = new Members(layout, hasher);
    this.blocks = new Blocks(layout);
    this.finger = new Finger(layout, blocks, members);
    this.levels = new Levels(blocks, finger);
  }

  public NodeLayout layout() {
    return layout;
  }

  public KeyHasher hasher() {
    return hasher;
  }

  /** Loads what finding a group's members will read first, so that the cache misses overlap. */
  public void prefetch(HashGroup group) {
    members.prefetch(engine, group);
  }

  public Engine engine() {
    return engine;
  }

  public Members members() {
    return members;
  }

  public Finger finger() {
    return finger;
  }

  Blocks blocks() {
    return blocks;
  }

  /** Returns the most words that removing one member and adding another can change. */
  public int maxWrites() {
    return maxWrites;
  }

  public int size(Transaction tx) {
    return tx.get(NodeLayout.SIZE);
  }

  /** Returns the node of a member, or 0. */
  public int find(Transaction tx, KeyView member) {
    return members.find(tx, member);
  }

  public long score(Transaction tx, int node) {
    return tx.getLong(members.score(node));
  }

  /** Returns how many members are before a score and member, where no member comes before all. */
  public int rank(Transaction tx, long score, @Nullable KeyView member) {
    finger.seek(tx, score, member);
    return finger.rank(tx);
  }

  /** Orders the member of a node against a score and member. */
  public int compare(Transaction tx, int node, long score, KeyView member) {
    int order = Long.compare(score(tx, node), score);
    return order != 0 ? order : members.compare(tx, node, member);
  }

  /** Puts the finger before the member that has a rank below the size, and returns its node. */
  public int seekNode(Transaction tx, int rank) {
    finger.seekRank(tx, rank);
    return Finger.node(tx);
  }

  /** Puts the finger before a member, given its node. */
  public void seek(Transaction tx, int node, KeyView member) {
    finger.seekNode(tx, node, score(tx, node), member);
  }

  /** Adds a member that is absent to a list that has room, and returns its node. */
  public int insert(Transaction tx, KeyView member, long score) {
    int node = members.create(tx, member);
    tx.setLong(members.score(node), score);
    levels.link(tx, node, score, member);
    return node;
  }

  /** Removes the member after the finger. */
  public void deleteNext(Transaction tx) {
    int node = Finger.node(tx);
    levels.unlink(tx);
    members.free(tx, node, members.view(tx, node).hash());
  }

  public void rescore(Transaction tx, int node, KeyView member, long score) {
    long old = score(tx, node);
    if (score != old) {
      levels.rescore(tx, node, old, score, member);
      tx.setLong(members.score(node), score);
    }
  }
}
