package io.shmsketch.ordered;

import io.shmsketch.Health;
import io.shmsketch.Key;
import io.shmsketch.KeyAccess;
import io.shmsketch.KeyBatch;
import io.shmsketch.Sketch;
import io.shmsketch.SketchFullException;
import io.shmsketch.SketchRetiredException;
import io.shmsketch.SketchSpec;
import io.shmsketch.Statistics;
import io.shmsketch.handle.AbstractSketch;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.sortedset.MemberBuffer;
import io.shmsketch.internal.kernel.sortedset.PutFlags;
import io.shmsketch.internal.kernel.sortedset.Scores;
import io.shmsketch.internal.kernel.sortedset.SetQueries;
import io.shmsketch.internal.kernel.sortedset.SetUpdates;
import io.shmsketch.internal.key.Batches;
import io.shmsketch.internal.key.BufferAccess;
import io.shmsketch.internal.key.KeyGroups;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.key.KeyView;
import io.shmsketch.internal.memory.Memory;
import io.shmsketch.internal.skiplist.NodeLayout;
import io.shmsketch.internal.skiplist.SkipList;
import io.shmsketch.internal.skiplist.SkipListCheck;
import io.shmsketch.internal.txn.Engine;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.Spec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.agrona.DirectBuffer;

/**
 * A set of members with {@code double} scores, like a Redis sorted set with a fixed capacity. It is
 * ordered by score, and then by the members' unsigned bytes. Every single operation is
 * linearizable. It takes O(log n) time for each member that it touches, or O(1) for a score.
 *
 * <p>A full set ({@link SketchFullException}), an over-long member or a NaN is refused and changes
 * nothing. Writers take turns, so where several compete use the batch methods, which share commits.
 *
 * <p>A machine crash can tear a sorted set. Opening one that may be torn fails, unless a snapshot
 * restores it.
 */
public final class SkipListSet extends AbstractSketch {

  /** An update that captures nothing, so that it allocates nothing. */
  private interface Update<A> {
    long apply(SetUpdates set, A argument, long a, long b);
  }

  private final SkipList list;
  private final SetQueries queries;
  private final SetUpdates updates;

  SkipListSet(Attachment attachment, NodeLayout layout) {
    super(attachment);
    this.list = new SkipList(memory, body, layout, hasher, this::beforeUpdate);
    this.queries = new SetQueries(list);
    this.updates = new SetUpdates(list);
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
    return put(PutFlags.NONE, keys().view(key), score);
  }

  /** As {@link #put(long, double)}, for text. */
  public boolean put(CharSequence key, double score) {
    return put(PutFlags.NONE, keys().view(key), score);
  }

  /** As {@link #put(long, double)}, for a reusable key. */
  public boolean put(Key key, double score) {
    return put(PutFlags.NONE, keys().view(key), score);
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
    return put(PutFlags.NONE, keys().view(key, offset, length, access), score);
  }

  /**
   * Sets a member's score if a rule allows it, and returns whether it did. The check and the write
   * are one atomic step.
   */
  public boolean put(long key, double score, PutRule rule) {
    return put(rule.flags, keys().view(key), score);
  }

  /** As {@link #put(long, double, PutRule)}, for text. */
  public boolean put(CharSequence key, double score, PutRule rule) {
    return put(rule.flags, keys().view(key), score);
  }

  /** As {@link #put(long, double, PutRule)}, for a reusable key. */
  public boolean put(Key key, double score, PutRule rule) {
    return put(rule.flags, keys().view(key), score);
  }

  /** As {@link #put(long, double, PutRule)}, for an array. */
  public boolean put(byte[] key, double score, PutRule rule) {
    return put(key, 0, key.length, score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for a range of an array. */
  public boolean put(byte[] key, int offset, int length, double score, PutRule rule) {
    return put(key, offset, length, BufferAccess.INSTANCE, score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for a buffer's remaining bytes. */
  public boolean put(ByteBuffer key, double score, PutRule rule) {
    return put(key, key.position(), key.remaining(), score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for an absolute range of a buffer. */
  public boolean put(ByteBuffer key, int offset, int length, double score, PutRule rule) {
    return put(key, offset, length, BufferAccess.INSTANCE, score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for a whole Agrona buffer. */
  public boolean put(DirectBuffer key, double score, PutRule rule) {
    return put(key, 0, key.capacity(), score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for a range of an Agrona buffer. */
  public boolean put(DirectBuffer key, int offset, int length, double score, PutRule rule) {
    return put(key, offset, length, BufferAccess.INSTANCE, score, rule);
  }

  /** As {@link #put(long, double, PutRule)}, for a range of any other buffer. */
  public <S> boolean put(
      S key, long offset, long length, KeyAccess<S> access, double score, PutRule rule) {
    return put(rule.flags, keys().view(key, offset, length, access), score);
  }

  /** Adds a member unless it is present. Returns whether it was added. */
  public boolean putIfAbsent(long key, double score) {
    return put(PutFlags.IF_ABSENT, keys().view(key), score);
  }

  /** As {@link #putIfAbsent(long, double)}, for text. */
  public boolean putIfAbsent(CharSequence key, double score) {
    return put(PutFlags.IF_ABSENT, keys().view(key), score);
  }

  /** As {@link #putIfAbsent(long, double)}, for a reusable key. */
  public boolean putIfAbsent(Key key, double score) {
    return put(PutFlags.IF_ABSENT, keys().view(key), score);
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
    return put(PutFlags.IF_ABSENT, keys().view(key, offset, length, access), score);
  }

  /** Adds to a member's score, which is 0 if it is new, and returns the result. */
  public double increment(long key, double delta) {
    return increment(keys().view(key), delta);
  }

  /** As {@link #increment(long, double)}, for text. */
  public double increment(CharSequence key, double delta) {
    return increment(keys().view(key), delta);
  }

  /** As {@link #increment(long, double)}, for a reusable key. */
  public double increment(Key key, double delta) {
    return increment(keys().view(key), delta);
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
    return increment(keys().view(key, offset, length, access), delta);
  }

  /** Removes a member. Returns whether it was present. */
  public boolean remove(long key) {
    return remove(keys().view(key));
  }

  /** As {@link #remove(long)}, for text. */
  public boolean remove(CharSequence key) {
    return remove(keys().view(key));
  }

  /** As {@link #remove(long)}, for a reusable key. */
  public boolean remove(Key key) {
    return remove(keys().view(key));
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
    return remove(keys().view(key, offset, length, access));
  }

  /** Returns a member's score, or NaN if it is absent. */
  public double score(long key) {
    return score(keys().view(key));
  }

  /** As {@link #score(long)}, for text. */
  public double score(CharSequence key) {
    return score(keys().view(key));
  }

  /** As {@link #score(long)}, for a reusable key. */
  public double score(Key key) {
    return score(keys().view(key));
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
    return score(keys().view(key, offset, length, access));
  }

  /** Returns how many members come before one, or -1 if it is absent. */
  public long rank(long key) {
    return rank(keys().view(key), false);
  }

  /** As {@link #rank(long)}, for text. */
  public long rank(CharSequence key) {
    return rank(keys().view(key), false);
  }

  /** As {@link #rank(long)}, for a reusable key. */
  public long rank(Key key) {
    return rank(keys().view(key), false);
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
    return rank(keys().view(key, offset, length, access), false);
  }

  /** Returns how many members come after one, or -1 if it is absent. */
  public long reverseRank(long key) {
    return rank(keys().view(key), true);
  }

  /** As {@link #reverseRank(long)}, for text. */
  public long reverseRank(CharSequence key) {
    return rank(keys().view(key), true);
  }

  /** As {@link #reverseRank(long)}, for a reusable key. */
  public long reverseRank(Key key) {
    return rank(keys().view(key), true);
  }

  /** As {@link #reverseRank(long)}, for an array. */
  public long reverseRank(byte[] key) {
    return reverseRank(key, 0, key.length);
  }

  /** As {@link #reverseRank(long)}, for a range of an array. */
  public long reverseRank(byte[] key, int offset, int length) {
    return reverseRank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #reverseRank(long)}, for a buffer's remaining bytes. */
  public long reverseRank(ByteBuffer key) {
    return reverseRank(key, key.position(), key.remaining());
  }

  /** As {@link #reverseRank(long)}, for an absolute range of a buffer. */
  public long reverseRank(ByteBuffer key, int offset, int length) {
    return reverseRank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #reverseRank(long)}, for a whole Agrona buffer. */
  public long reverseRank(DirectBuffer key) {
    return reverseRank(key, 0, key.capacity());
  }

  /** As {@link #reverseRank(long)}, for a range of an Agrona buffer. */
  public long reverseRank(DirectBuffer key, int offset, int length) {
    return reverseRank(key, offset, length, BufferAccess.INSTANCE);
  }

  /** As {@link #reverseRank(long)}, for a range of any other buffer. */
  public <S> long reverseRank(S key, long offset, long length, KeyAccess<S> access) {
    return rank(keys().view(key, offset, length, access), true);
  }

  /** Returns the most members that the set can hold, which a resize changes. */
  public int capacity() {
    return list().layout().capacity();
  }

  /** Returns the number of members. */
  public long size() {
    return now().queries.size();
  }

  /**
   * Counts the scores from {@code from} up to but not including {@code to}. A {@code to} of
   * positive infinity excludes nothing.
   */
  public long count(double from, double to) {
    return now().queries.count(Scores.encode(from), Scores.encodeEnd(to));
  }

  /** Copies the lowest member into {@code into}, or returns false if the set is empty. */
  public boolean first(ScoredMember into) {
    return now().queries.peek(into.buffer, false);
  }

  /** As {@link #first}, for the highest member. */
  public boolean last(ScoredMember into) {
    return now().queries.peek(into.buffer, true);
  }

  /**
   * As {@link #first}, and removes the member. No two callers get the same one. If the caller is
   * killed before this returns, the member may be gone with it.
   */
  public boolean pollFirst(ScoredMember into) {
    return poll(into, false, Long.MAX_VALUE);
  }

  /**
   * As {@link #pollFirst}, but only if the member's score is at most {@code now}. With due times as
   * scores, this makes a delay queue from which no caller takes a member early.
   */
  public boolean pollFirstIfDue(double now, ScoredMember into) {
    return poll(into, false, Scores.encode(now));
  }

  /** As {@link #pollFirst}, for the highest member. */
  public boolean pollLast(ScoredMember into) {
    return poll(into, true, Long.MAX_VALUE);
  }

  /**
   * Removes the members that {@link #count} would count, and returns how many there were.
   *
   * <p>A range of any size goes in one atomic step, even if the caller is killed. Freeing its space
   * takes time in proportion to its size. Other updates help with that before they go on, and
   * queries do not wait for it.
   */
  public long removeByScore(double from, double to) {
    return update(
        (set, none, a, b) -> set.removeByScore(a, b),
        this,
        Scores.encode(from),
        Scores.encodeEnd(to));
  }

  /**
   * As {@link #removeByScore}, for the ranks from {@code from} up to but not including {@code to}.
   * The lowest member has rank 0.
   */
  public long removeByRank(long from, long to) {
    Checks.inRange("from", from, 0, Long.MAX_VALUE);
    Checks.inRange("to", to, 0, Long.MAX_VALUE);
    return update((set, none, a, b) -> set.removeByRank(a, b), this, from, to);
  }

  /** Returns a new cursor for ranges by score and by rank. Keep it and reuse it. */
  public Cursor cursor() {
    return new Cursor(this);
  }

  /**
   * Sets the score of {@code members[i]} to {@code scores[i]}, in order, and returns how many were
   * new. A NaN or an over-long member refuses the whole batch. It is not atomic.
   *
   * @throws SketchFullException if a member does not fit; it says how many went in before it
   */
  public int putAll(long[] members, double[] scores) {
    return putBatch(PutFlags.NONE, keys().groups(members, 0, members.length), scores);
  }

  /** As {@link #putAll(long[], double[])}, for members of any type. */
  public int putAll(KeyBatch members, double[] scores) {
    return putBatch(PutFlags.NONE, keys().groups(members), scores);
  }

  /** As {@link #putAll(long[], double[])}, under a rule. Returns how many puts the rule allowed. */
  public int putAll(long[] members, double[] scores, PutRule rule) {
    return putBatch(rule.flags, keys().groups(members, 0, members.length), scores);
  }

  /** As {@link #putAll(long[], double[], PutRule)}, for members of any type. */
  public int putAll(KeyBatch members, double[] scores, PutRule rule) {
    return putBatch(rule.flags, keys().groups(members), scores);
  }

  /** Removes each member, and returns how many were present. It is not atomic. */
  public int removeAll(long[] members) {
    return removeBatch(keys().groups(members, 0, members.length));
  }

  /** As {@link #removeAll(long[])}, for members of any type. */
  public int removeAll(KeyBatch members) {
    return removeBatch(keys().groups(members));
  }

  /**
   * Sets {@code scores[i]} to the score of {@code members[i]}, or to NaN if that is absent. In a
   * large set this is several times as fast as single calls. It is not atomic.
   */
  public void scoreEach(long[] members, double[] scores) {
    scoreBatch(keys().groups(members, 0, members.length), scores);
  }

  /** As {@link #scoreEach(long[], double[])}, for members of any type. */
  public void scoreEach(KeyBatch members, double[] scores) {
    scoreBatch(keys().groups(members), scores);
  }

  /**
   * Starts to load the memory that holds some members, so that single calls on them soon afterwards
   * wait less for it. Changes nothing.
   */
  public void prefetch(KeyBatch members) {
    try (KeyGroups groups = keys().groups(members)) {
      while (groups.next()) {
        list().prefetch(groups);
      }
    }
  }

  @Override
  public Statistics statistics() {
    long size = size();
    return new Statistics(size, (double) size / capacity(), 0, health());
  }

  @Override
  public Health health() {
    return size() < capacity() || now().queries.dropsLowest()
        ? Health.OK
        : new Health(
            Health.Status.WARNING, "full, so new members are refused; remove some, or resize it");
  }

  @Override
  protected void copyBodyTo(Memory target, long targetBody) {
    new SetUpdates(new SkipList(target, targetBody, list.layout(), hasher)).copyFrom(queries);
  }

  @Override
  protected boolean isResizable() {
    return true;
  }

  @Override
  protected void freezeForCopy() {
    list.engine().freeze();
  }

  @Override
  protected void copyEntriesTo(Sketch target) {
    ((SkipListSet) target).updates.copyFrom(queries);
  }

  @Override
  protected void verifyBody() {
    SkipListCheck.run(list);
  }

  /**
   * The flags come first, so that a null rule fails before a view is borrowed. This has the loop of
   * {@link #update} written out, which is 3% faster.
   */
  private boolean put(int flags, KeyView member, double score) {
    try (member) {
      long encoded = Scores.encode(score);
      while (true) {
        SkipListSet now = forUpdate();
        try {
          return now.updates.put(member, encoded, flags);
        } catch (SketchRetiredException overtaken) {
          // It was not committed.
        }
      }
    }
  }

  private double increment(KeyView member, double delta) {
    try (member) {
      return Scores.decode(
          update((set, key, a, b) -> set.increment(key, a), member, Scores.encode(delta), 0));
    }
  }

  private boolean remove(KeyView member) {
    try (member) {
      return update((set, key, a, b) -> set.remove(key) ? 1 : 0, member, 0, 0) != 0;
    }
  }

  private long rank(KeyView member, boolean reverse) {
    try (member) {
      return now().queries.rank(member, reverse);
    }
  }

  private double score(KeyView member) {
    try (member) {
      return now().queries.score(member);
    }
  }

  private void scoreBatch(KeyGroups members, double[] scores) {
    try (members) {
      Checks.covers("scores", scores.length, members.end());
      while (members.next()) {
        now().queries.scoreGroup(members, scores);
      }
    }
  }

  private int putBatch(int flags, KeyGroups members, double[] scores) {
    try (members) {
      Checks.covers("scores", scores.length, members.end());
      Arrays.stream(scores, 0, members.end()).forEach(Scores::encode); // This refuses a NaN.
      return batch((set, progress) -> set.putAll(members, scores, flags, progress));
    }
  }

  private int removeBatch(KeyGroups members) {
    try (members) {
      return batch((set, progress) -> set.removeAll(members, progress));
    }
  }

  private boolean poll(ScoredMember into, boolean highest, long maxScore) {
    Update<MemberBuffer> poll = (set, buffer, a, b) -> set.poll(buffer, a != 0, b) ? 1 : 0;
    return update(poll, into.buffer, highest ? 1 : 0, maxScore) != 0;
  }

  private int batch(BiConsumer<SetUpdates, Engine.Progress> rest) {
    Engine.Progress progress = new Engine.Progress();
    try {
      update(
          (set, done, a, b) -> {
            rest.accept(set, done);
            return 0;
          },
          progress,
          0,
          0);
      return (int) progress.sum();
    } catch (RuntimeException e) {
      throw Batches.stopped(e, progress.applied());
    }
  }

  private <A> long update(Update<A> update, A argument, long a, long b) {
    while (true) {
      SkipListSet now = forUpdate();
      try {
        return update.apply(now.updates, argument, a, b);
      } catch (SketchRetiredException overtaken) {
        // It was not committed, so it is made again once the rebuild has ended.
      }
    }
  }

  /** Returns the list of the file that has the set now. */
  SkipList list() {
    return now().list;
  }

  /** A resize can allow longer members, so even the hasher is the newest file's. */
  private KeyHasher keys() {
    return now().hasher;
  }

  private SkipListSet now() {
    return current();
  }
}
