package io.shmsketch.ordered;

import io.shmsketch.Health;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.kernel.sortedset.SetOperations;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import org.agrona.DirectBuffer;

/**
 * A set of members with {@code double} scores, like a Redis sorted set with a fixed capacity. It is
 * ordered by score, and then by the members' unsigned bytes. Every single operation is
 * linearizable, and takes O(log n) time, or O(1) for a score.
 *
 * <p>A full set ({@link SketchFullException}), an over-long member or a NaN is refused and changes
 * nothing. Writers take turns, so for throughput use the batch methods, which share commits.
 *
 * <p>A machine crash can tear a sorted set. Opening one that may be torn fails, unless a snapshot
 * restores it.
 */
public final class SkipListSet extends AbstractSketch {

  private final SkipList list;
  private final SetOperations operations;

  SkipListSet(Attachment attachment, NodeLayout layout) {
    super(attachment);
    this.list = new SkipList(memory, Header.BYTES, layout, hasher);
    this.operations = new SetOperations(list);
  }

  /** Returns the spec of a set of up to {@code capacity} members of up to 64 bytes. */
  public static SketchSpec<SkipListSet> spec(int capacity) {
    return spec(capacity, Checks.DEFAULT_MAX_KEY_BYTES);
  }

  /** As {@link #spec(int)}. Each member takes 118 bytes, plus twice {@code maxKeyBytes}. */
  public static SketchSpec<SkipListSet> spec(int capacity, int maxKeyBytes) {
    return Spec.of(SkipListLayout.of(capacity, maxKeyBytes));
  }

  /** Sets a member's score. Returns whether the member is new. */
  public boolean put(long key, double score) {
    return put(hasher.view(key), score, true);
  }

  /** As {@link #put(long, double)}, for text. */
  public boolean put(CharSequence key, double score) {
    return put(hasher.view(key), score, true);
  }

  /** As {@link #put(long, double)}, for an array. */
  public boolean put(byte[] key, double score) {
    return put(key, 0, key.length, score);
  }

  /** As {@link #put(long, double)}, for a range of an array. */
  public boolean put(byte[] key, int offset, int length, double score) {
    return put(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #put(long, double)}, for a buffer's remaining bytes. */
  public boolean put(ByteBuffer key, double score) {
    return put(key, key.position(), key.remaining(), score);
  }

  /** As {@link #put(long, double)}, for an absolute range of a buffer. */
  public boolean put(ByteBuffer key, int offset, int length, double score) {
    return put(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #put(long, double)}, for a whole Agrona buffer. */
  public boolean put(DirectBuffer key, double score) {
    return put(key, 0, key.capacity(), score);
  }

  /** As {@link #put(long, double)}, for a range of an Agrona buffer. */
  public boolean put(DirectBuffer key, int offset, int length, double score) {
    return put(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #put(long, double)}, for a range of any other buffer. */
  public <S> boolean put(S key, long offset, long length, KeyAccess<S> access, double score) {
    return put(hasher.view(key, offset, length, access), score, true);
  }

  /** Adds a member unless it is present. Returns whether it was added. */
  public boolean putIfAbsent(long key, double score) {
    return put(hasher.view(key), score, false);
  }

  /** As {@link #putIfAbsent(long, double)}, for text. */
  public boolean putIfAbsent(CharSequence key, double score) {
    return put(hasher.view(key), score, false);
  }

  /** As {@link #putIfAbsent(long, double)}, for an array. */
  public boolean putIfAbsent(byte[] key, double score) {
    return putIfAbsent(key, 0, key.length, score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a range of an array. */
  public boolean putIfAbsent(byte[] key, int offset, int length, double score) {
    return putIfAbsent(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a buffer's remaining bytes. */
  public boolean putIfAbsent(ByteBuffer key, double score) {
    return putIfAbsent(key, key.position(), key.remaining(), score);
  }

  /** As {@link #putIfAbsent(long, double)}, for an absolute range of a buffer. */
  public boolean putIfAbsent(ByteBuffer key, int offset, int length, double score) {
    return putIfAbsent(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a whole Agrona buffer. */
  public boolean putIfAbsent(DirectBuffer key, double score) {
    return putIfAbsent(key, 0, key.capacity(), score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a range of an Agrona buffer. */
  public boolean putIfAbsent(DirectBuffer key, int offset, int length, double score) {
    return putIfAbsent(key, offset, length, BufferAccess.INSTANCE, score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a range of any other buffer. */
  public <S> boolean putIfAbsent(
      S key, long offset, long length, KeyAccess<S> access, double score) {
    return put(hasher.view(key, offset, length, access), score, false);
  }

  /** Adds to a member's score, which is 0 if it is new, and returns the result. */
  public double increment(long key, double delta) {
    return increment(hasher.view(key), delta);
  }

  /** As {@link #increment(long, double)}, for text. */
  public double increment(CharSequence key, double delta) {
    return increment(hasher.view(key), delta);
  }

  /** As {@link #increment(long, double)}, for an array. */
  public double increment(byte[] key, double delta) {
    return increment(key, 0, key.length, delta);
  }

  /** As {@link #increment(long, double)}, for a range of an array. */
  public double increment(byte[] key, int offset, int length, double delta) {
    return increment(key, offset, length, BufferAccess.INSTANCE, delta);
  }

  /** As {@link #increment(long, double)}, for a buffer's remaining bytes. */
  public double increment(ByteBuffer key, double delta) {
    return increment(key, key.position(), key.remaining(), delta);
  }

  /** As {@link #increment(long, double)}, for an absolute range of a buffer. */
  public double increment(ByteBuffer key, int offset, int length, double delta) {
    return increment(key, offset, length, BufferAccess.INSTANCE, delta);
  }

  /** As {@link #increment(long, double)}, for a whole Agrona buffer. */
  public double increment(DirectBuffer key, double delta) {
    return increment(key, 0, key.capacity(), delta);
  }

  /** As {@link #increment(long, double)}, for a range of an Agrona buffer. */
  public double increment(DirectBuffer key, int offset, int length, double delta) {
    return increment(key, offset, length, BufferAccess.INSTANCE, delta);
  }

  /** As {@link #increment(long, double)}, for a range of any other buffer. */
  public <S> double increment(S key, long offset, long length, KeyAccess<S> access, double delta) {
    return increment(hasher.view(key, offset, length, access), delta);
  }

  /** Removes a member. Returns whether it was present. */
  public boolean remove(long key) {
    return remove(hasher.view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return remove(hasher.view(key));
  }

  /** As {@link #remove(long)}, for an array. */
  public boolean remove(byte[] key) {
    return remove(key, 0, key.length);
  }

  /** As {@link #remove(long)}, for a range of an array. */
  public boolean remove(byte[] key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a buffer's remaining bytes. */
  public boolean remove(ByteBuffer key) {
    return remove(key, key.position(), key.remaining());
  }

  /** As {@link #remove(long)}, for an absolute range of a buffer. */
  public boolean remove(ByteBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a whole Agrona buffer. */
  public boolean remove(DirectBuffer key) {
    return remove(key, 0, key.capacity());
  }

  /** As {@link #remove(long)}, for a range of an Agrona buffer. */
  public boolean remove(DirectBuffer key, int offset, int length) {
    return remove(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #remove(long)}, for a range of any other buffer. */
  public <S> boolean remove(S key, long offset, long length, KeyAccess<S> access) {
    return remove(hasher.view(key, offset, length, access));
  }

  /** Returns a member's score, or NaN if it is absent. */
  public double score(long key) {
    return score(hasher.view(key));
  }

  /** As {@link #score(long)}, for text. */
  public double score(CharSequence key) {
    return score(hasher.view(key));
  }

  /** As {@link #score(long)}, for an array. */
  public double score(byte[] key) {
    return score(key, 0, key.length);
  }

  /** As {@link #score(long)}, for a range of an array. */
  public double score(byte[] key, int offset, int length) {
    return score(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #score(long)}, for a buffer's remaining bytes. */
  public double score(ByteBuffer key) {
    return score(key, key.position(), key.remaining());
  }

  /** As {@link #score(long)}, for an absolute range of a buffer. */
  public double score(ByteBuffer key, int offset, int length) {
    return score(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #score(long)}, for a whole Agrona buffer. */
  public double score(DirectBuffer key) {
    return score(key, 0, key.capacity());
  }

  /** As {@link #score(long)}, for a range of an Agrona buffer. */
  public double score(DirectBuffer key, int offset, int length) {
    return score(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #score(long)}, for a range of any other buffer. */
  public <S> double score(S key, long offset, long length, KeyAccess<S> access) {
    return score(hasher.view(key, offset, length, access));
  }

  /** Returns how many members come before one, or -1 if it is absent. */
  public long rank(long key) {
    return rank(hasher.view(key));
  }

  /** As {@link #rank(long)}, for text. */
  public long rank(CharSequence key) {
    return rank(hasher.view(key));
  }

  /** As {@link #rank(long)}, for an array. */
  public long rank(byte[] key) {
    return rank(key, 0, key.length);
  }

  /** As {@link #rank(long)}, for a range of an array. */
  public long rank(byte[] key, int offset, int length) {
    return rank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #rank(long)}, for a buffer's remaining bytes. */
  public long rank(ByteBuffer key) {
    return rank(key, key.position(), key.remaining());
  }

  /** As {@link #rank(long)}, for an absolute range of a buffer. */
  public long rank(ByteBuffer key, int offset, int length) {
    return rank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #rank(long)}, for a whole Agrona buffer. */
  public long rank(DirectBuffer key) {
    return rank(key, 0, key.capacity());
  }

  /** As {@link #rank(long)}, for a range of an Agrona buffer. */
  public long rank(DirectBuffer key, int offset, int length) {
    return rank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #rank(long)}, for a range of any other buffer. */
  public <S> long rank(S key, long offset, long length, KeyAccess<S> access) {
    return rank(hasher.view(key, offset, length, access));
  }

  /** Returns the number of members. */
  public long size() {
    return operations.size();
  }

  /**
   * Counts the scores from {@code from} up to but not including {@code to}. A {@code to} of
   * positive infinity excludes nothing.
   */
  public long count(double from, double to) {
    return operations.count(Scores.encode(from), Scores.encodeEnd(to));
  }

  /** Copies the lowest member into {@code into}, or returns false if the set is empty. */
  public boolean first(ScoredMember into) {
    return operations.peek(into.buffer, false);
  }

  /** As {@link #first}, for the highest member. */
  public boolean last(ScoredMember into) {
    return operations.peek(into.buffer, true);
  }

  /**
   * As {@link #first}, and removes the member. No two callers get the same one. If the caller is
   * killed before this returns, the member may be gone with it.
   */
  public boolean pollFirst(ScoredMember into) {
    beforeUpdate();
    return operations.poll(into.buffer, false);
  }

  /** As {@link #pollFirst}, for the highest member. */
  public boolean pollLast(ScoredMember into) {
    beforeUpdate();
    return operations.poll(into.buffer, true);
  }

  /** Returns a new cursor for ranges by score and by rank. Keep it and reuse it. */
  public Cursor cursor() {
    return new Cursor(list);
  }

  /**
   * Sets the score of {@code members[i]} to {@code scores[i]}, in order, and returns how many were
   * new. A NaN or an over-long member refuses the whole batch. It is not atomic.
   *
   * @throws SketchFullException if a member does not fit; it says how many went in before it
   */
  public int putAll(long[] members, double[] scores) {
    return putBatch(hasher.groups(members, 0, members.length), scores);
  }

  /** As {@link #putAll(long[], double[])}, for members of any type. */
  public int putAll(KeyBatch members, double[] scores) {
    return putBatch(hasher.groups(members), scores);
  }

  /** Removes each member, and returns how many were present. It is not atomic. */
  public int removeAll(long[] members) {
    return removeBatch(hasher.groups(members, 0, members.length));
  }

  /** As {@link #removeAll(long[])}, for members of any type. */
  public int removeAll(KeyBatch members) {
    return removeBatch(hasher.groups(members));
  }

  @Override
  public Statistics statistics() {
    long size = size();
    return new Statistics(size, (double) size / list.layout().capacity(), 0, health());
  }

  @Override
  public Health health() {
    return size() < list.layout().capacity()
        ? Health.OK
        : new Health(
            Health.Status.WARNING,
            "full, so new members are refused; remove some, or rebuild it with a larger capacity");
  }

  @Override
  protected void copyBodyTo(Memory target) {
    operations.copyTo(new SetOperations(new SkipList(target, Header.BYTES, list.layout(), hasher)));
  }

  @Override
  protected void verifyBody() {
    SkipListCheck.run(list);
  }

  private boolean put(KeyView member, double score, boolean replace) {
    try (member) {
      long encoded = Scores.encode(score);
      beforeUpdate();
      return operations.put(member, encoded, replace);
    }
  }

  private double increment(KeyView member, double delta) {
    try (member) {
      long encoded = Scores.encode(delta);
      beforeUpdate();
      return Scores.decode(operations.increment(member, encoded));
    }
  }

  private boolean remove(KeyView member) {
    try (member) {
      beforeUpdate();
      return operations.remove(member);
    }
  }

  private long rank(KeyView member) {
    try (member) {
      return operations.rank(member);
    }
  }

  private double score(KeyView member) {
    try (member) {
      return operations.score(member);
    }
  }

  private int putBatch(KeyGroups members, double[] scores) {
    try (members) {
      Checks.covers("scores", scores.length, members.end());
      return operations.putAll(members, scores, this::beforeUpdate);
    }
  }

  private int removeBatch(KeyGroups members) {
    try (members) {
      return operations.removeAll(members, this::beforeUpdate);
    }
  }
}
