package io.shmsketch.ordered;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shmsketch.internal.kernel.sortedset.MemberBuffer;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.key.KeyView;

/** A reusable holder for one member and its score. Not thread-safe. */
public final class ScoredMember {
  final MemberBuffer buffer = new MemberBuffer();

  /** Creates an empty holder. It allocates once more, when first filled. */
  public ScoredMember() {}

  /** Returns the score. */
  public double score() {
    return Scores.decode(buffer.score());
  }

  /** Returns the member's length in bytes. */
  public int length() {
    return buffer.length();
  }

  /** Returns the array whose first {@link #length} bytes are the member, until the next fill. */
  public byte[] array() {
    return buffer.array();
  }

  /** Returns the member as a {@code long}. It must have 8 bytes. */
  public long memberAsLong() {
    return KeyView.asLong(array(), length());
  }

  /** Returns the member as a new string, decoded from UTF-8. */
  public String memberAsString() {
    return new String(array(), 0, length(), UTF_8);
  }

  @Override
  public String toString() {
    return memberAsString() + "=" + score();
  }
}
