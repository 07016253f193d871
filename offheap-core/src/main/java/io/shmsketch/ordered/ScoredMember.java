package io.shmsketch.ordered;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.txn.Transaction;

/** A reusable holder for one member and its score. Not thread-safe. */
public final class ScoredMember {
  private byte[] member = new byte[0];
  private int length;
  private long score;

  /** Creates an empty holder. It allocates once more, when first filled. */
  public ScoredMember() {}

  /** Returns the score. */
  public double score() {
    return Scores.decode(score);
  }

  /** Returns the member's length in bytes. */
  public int length() {
    return length;
  }

  /** Returns the array whose first {@link #length} bytes are the member, until the next fill. */
  public byte[] array() {
    return member;
  }

  /** Returns the member as a {@code long}. It must have 8 bytes. */
  public long memberAsLong() {
    return KeyView.asLong(member, length);
  }

  /** Returns the member as a new string, decoded from UTF-8. */
  public String memberAsString() {
    return new String(member, 0, length, UTF_8);
  }

  long encodedScore() {
    return score;
  }

  KeyView view() {
    return KeyView.of(member, 0, length, BufferAccess.INSTANCE, length);
  }

  ScoredMember fill(SkipList list, Transaction tx, int node) {
    if (member.length < list.layout().maxKeyBytes()) {
      member = new byte[list.layout().maxKeyBytes()];
    }
    length = list.members().read(tx, node, member);
    score = list.score(tx, node);

    return this;
  }

  @Override
  public String toString() {
    return memberAsString() + "=" + score();
  }
}
