package io.shmsketch.internal.kernel.sortedset;

import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Transaction;

/**
 * A reusable copy of one member and its encoded score. A transaction reads into it, so that the
 * caller can use the member after the transaction has ended.
 */
public final class MemberBuffer {
  private byte[] member = new byte[0];
  private int length;
  private long score;

  /** Returns the array whose first {@link #length} bytes are the member. */
  public byte[] array() {
    return member;
  }

  public int length() {
    return length;
  }

  /** Returns the score in the form of {@link Scores}. */
  public long score() {
    return score;
  }

  /** Becomes a copy of a node's member and score. */
  public MemberBuffer fill(SkipList list, Transaction tx, int node) {
    if (member.length < list.layout().maxKeyBytes()) {
      member = new byte[list.layout().maxKeyBytes()];
    }
    length = list.members().read(tx, node, member);
    score = list.score(tx, node);
    return this;
  }
}
