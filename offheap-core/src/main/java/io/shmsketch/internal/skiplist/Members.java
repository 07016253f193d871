package io.shmsketch.internal.skiplist;

import static io.shmsketch.internal.skiplist.NodeLayout.CHAIN;
import static io.shmsketch.internal.skiplist.NodeLayout.FREE_LIST;
import static io.shmsketch.internal.skiplist.NodeLayout.LENGTH_BITS;
import static io.shmsketch.internal.skiplist.NodeLayout.NODES_USED;
import static io.shmsketch.internal.skiplist.NodeLayout.STAMP;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.key.HashGroup;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.txn.Transaction;
import org.agrona.BitUtil;

/**
 * The members of a {@link SkipList}, apart from their order. Each has a node, which is the number
 * of the record that holds its bytes and its score. A chained hash table leads from a member to its
 * node, and the unused nodes form a free list. Node 0 means none.
 */
public final class Members {
  private static final int WORDS_PER_LINE = BitUtil.CACHE_LINE_LENGTH / Long.BYTES;
  private static final int PREFETCHED_HOPS = 2;
  private static final int LENGTH_MASK = (1 << LENGTH_BITS) - 1;

  private final KeyHasher hasher;
  private final int capacity;
  private final int maxKeyBytes;
  private final int buckets;
  private final int bucketCount;
  private final int records;
  private final int recordWords;
  private final int memberOffset;

  Members(NodeLayout layout, KeyHasher hasher) {
    this.hasher = hasher;
    this.capacity = layout.capacity();
    this.maxKeyBytes = layout.maxKeyBytes();
    this.buckets = layout.bucketsAddress();
    this.bucketCount = layout.bucketCount();
    this.recordWords = layout.recordWords();
    this.records = layout.recordsAddress() - recordWords;
    this.memberOffset = NodeLayout.EXTRA + layout.extraWords();
  }

  /** Returns the node of a member, or 0. */
  int find(Transaction tx, KeyView member) {
    long hash = member.hash();
    int stamp = stamp(member, hash);
    int node = tx.get(bucket(hash));
    for (int hops = 0; node != 0; node = tx.get(record(node) + CHAIN)) {
      requireFinite(++hops);
      if (tx.get(record(node) + STAMP) == stamp && holds(tx, node, member)) {
        return node;
      }
    }
    return 0;
  }

  /**
   * Loads a group's buckets and the first records of their chains, outside any transaction, to
   * overlap the misses.
   */
  void prefetch(Engine engine, HashGroup group) {
    long[] words = group.scratch();
    for (int i = 0; i < group.size(); i++) {
      words[i] = bucket(group.hashes()[i]);
    }
    engine.gather(words, group.size());
    for (int hop = 0; hop < PREFETCHED_HOPS; hop++) { // A record's first word is the next node.
      for (int i = 0; i < group.size(); i++) {
        words[i] = record(Math.max(1, Math.min((int) words[i], capacity)));
        words[group.size() + i] = words[i] + Math.min(recordWords - 1, WORDS_PER_LINE);
      }
      engine.gather(words, 2 * group.size());
    }
  }

  /** Returns the address of a node's score. */
  int score(int node) {
    return record(node) + NodeLayout.SCORE;
  }

  /** Returns the address of a node's extra words. */
  public int extra(int node) {
    return record(node) + NodeLayout.EXTRA;
  }

  /** Copies a node's member into an array that has room, and returns its length. */
  public int read(Transaction tx, int node, byte[] target) {
    int length = length(tx, node);
    int word = 0;
    for (int at = 0; at < length; at++, word <<= Byte.SIZE) {
      word = at % Integer.BYTES == 0 ? memberWord(tx, node, at / Integer.BYTES) : word;
      target[at] = (byte) (word >>> 24);
    }
    return length;
  }

  /** Returns the member of a node in a new array. */
  public byte[] copy(Transaction tx, int node) {
    byte[] member = new byte[length(tx, node)];
    read(tx, node, member);
    return member;
  }

  /** Returns the member of a node, which is valid until the transaction next asks for one. */
  public KeyView view(Transaction tx, int node) {
    KeyView view = tx.storedKey();
    return view.filled(read(tx, node, view.reserve(maxKeyBytes)), hasher);
  }

  boolean isLive(Transaction tx, int node) {
    return tx.get(record(node) + STAMP) != 0;
  }

  /** Takes a free node for a member. The caller has checked that there is one. */
  int create(Transaction tx, KeyView member) {
    long hash = member.hash();
    int node = tx.get(FREE_LIST);
    if (node != 0) {
      tx.set(FREE_LIST, tx.get(record(node) + CHAIN));
    } else {
      node = nodesUsed(tx) + 1;
      if (node > capacity) {
        throw new SketchDamagedException("a node has leaked");
      }
      tx.set(NODES_USED, node);
    }
    int record = record(node);
    tx.set(record + STAMP, stamp(member, hash));
    for (int word = 0; word < NodeLayout.wordsOf(member.length()); word++) {
      tx.set(record + memberOffset + word, wordOf(member, word));
    }
    tx.set(record + CHAIN, tx.get(bucket(hash)));
    tx.set(bucket(hash), node);
    return node;
  }

  void free(Transaction tx, int node, long hash) {
    int link = bucket(hash);
    for (int hops = 0; tx.get(link) != node; link = record(tx.get(link)) + CHAIN) {
      requireFinite(++hops);
    }
    tx.set(link, tx.get(record(node) + CHAIN));
    tx.set(record(node) + STAMP, 0);
    tx.set(record(node) + CHAIN, tx.get(FREE_LIST));
    tx.set(FREE_LIST, node);
  }

  /** Returns the highest node that has ever been taken. */
  int nodesUsed(Transaction tx) {
    int used = tx.get(NODES_USED);
    if (used < 0 || used > capacity) {
      throw new SketchDamagedException("more nodes are in use than it has");
    }
    return used;
  }

  int freeNodes(Transaction tx) {
    int count = 0;
    for (int node = tx.get(FREE_LIST); node != 0; node = tx.get(record(node) + CHAIN)) {
      requireFinite(++count);
      if (isLive(tx, node)) {
        throw new SketchDamagedException("a member is in the free list");
      }
    }
    return count;
  }

  int chainedNodes(Transaction tx) {
    int count = 0;
    for (int bucket = buckets; bucket < buckets + bucketCount; bucket++) {
      for (int node = tx.get(bucket); node != 0; node = tx.get(record(node) + CHAIN)) {
        requireFinite(++count);
      }
    }
    return count;
  }

  /** Orders a node's member against another by unsigned bytes. */
  public int compare(Transaction tx, int node, KeyView member) {
    int length = length(tx, node);
    int words = NodeLayout.wordsOf(Math.min(length, member.length()));
    for (int word = 0; word < words; word++) {
      int order = Integer.compareUnsigned(memberWord(tx, node, word), wordOf(member, word));
      if (order != 0) {
        return order;
      }
    }
    return length - member.length();
  }

  /** Returns whether a node whose member has the same length has the same bytes. */
  private boolean holds(Transaction tx, int node, KeyView member) {
    int address = record(node) + memberOffset;
    for (int at = 0; at < member.length(); at += Long.BYTES, address += 2) {
      long wanted = Long.reverseBytes(member.wordAt(at));
      if (tx.get(address) != (int) (wanted >>> Integer.SIZE)
          || (at + Integer.BYTES < member.length() && tx.get(address + 1) != (int) wanted)) {
        return false;
      }
    }
    return true;
  }

  /** No walk visits more nodes than there are. */
  private void requireFinite(int hops) {
    if (hops > capacity) {
      throw new SketchDamagedException("its links form a loop");
    }
  }

  private int length(Transaction tx, int node) {
    int length = (tx.get(record(node) + STAMP) & LENGTH_MASK) - 1;
    if (length < 0 || length > maxKeyBytes) {
      throw new SketchDamagedException("a link leads to a node with no member");
    }
    return length;
  }

  private int memberWord(Transaction tx, int node, int word) {
    return tx.get(record(node) + memberOffset + word);
  }

  private static int wordOf(KeyView member, int word) {
    return Integer.reverseBytes((int) member.wordAt(word * Integer.BYTES));
  }

  private static int stamp(KeyView member, long hash) {
    return (int) hash << LENGTH_BITS | (member.length() + 1);
  }

  private int bucket(long hash) {
    return buckets + (int) Hashes.reduce(hash, bucketCount);
  }

  private int record(int node) {
    return records + node * recordWords;
  }
}
