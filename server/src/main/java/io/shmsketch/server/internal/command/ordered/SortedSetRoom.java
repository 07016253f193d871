package io.shmsketch.server.internal.command.ordered;

import io.shmsketch.SketchSpec;
import io.shmsketch.ordered.SkipListSet;
import io.shmsketch.server.internal.resp.Limits;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.store.SketchFile;
import java.io.IOException;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Sizes a sorted set for its clients. A sorted set has room for so many members of so many bytes,
 * and clients know of neither, so each is doubled by a resize when it is reached.
 *
 * @param file the set's file, unless it lies in a map and cannot be resized
 */
record SortedSetRoom(SkipListSet set, @Nullable SketchFile file) {
  private static final int FIRST_CAPACITY = 64;
  private static final int FIRST_MEMBER_BYTES = 32;
  private static final int MAX_MEMBER_BYTES = 1024;

  /** Returns the spec of a set that has room for its first members. */
  static SketchSpec<SkipListSet> firstSpec(int members, int longest) {
    return SkipListSet.spec(Math.max(FIRST_CAPACITY, members), memberBytesFor(longest)).textKeys();
  }

  /** Returns whether the set can take so many new members as it is. */
  static boolean suffices(SkipListSet set, int members, int longest) {
    return set.size() + members <= set.capacity() && longest <= set.spec().maxKeyBytes();
  }

  /** Refuses a member that is too long for the set, and for any resize of it. */
  void requireMayFit(int longest) {
    if (longest > MAX_MEMBER_BYTES && longest > set.spec().maxKeyBytes()) {
      throw memberTooLong();
    }
  }

  /** Resizes the set, if it could not take so many new members. */
  void make(int members, int longest) throws IOException {
    if (suffices(set, members, longest)) {
      return;
    }
    if (file == null) {
      throw Refusal.unsupported("growing a sorted set that lies in a map");
    }
    int oldBytes = set.spec().maxKeyBytes();
    int memberBytes = longest <= oldBytes ? oldBytes : memberBytesFor(longest);
    long needed = set.size() + members;
    long capacity =
        needed <= set.capacity() ? set.capacity() : Math.max(needed, 2L * set.capacity());
    while (SkipListSet.spec((int) capacity, memberBytes).sizeInBytes() > Limits.SKETCH_BYTES) {
      capacity -= capacity / 8;
      if (capacity < needed) {
        throw Refusal.tooLarge("the sorted set", Limits.SKETCH_BYTES, "bytes");
      }
    }
    file.resize(capacity, memberBytes);
  }

  private static int memberBytesFor(int longest) {
    if (longest > MAX_MEMBER_BYTES) {
      throw memberTooLong();
    }
    return BitUtil.findNextPositivePowerOfTwo(Math.max(FIRST_MEMBER_BYTES, longest));
  }

  private static Refusal memberTooLong() {
    return Refusal.tooLarge("a member", MAX_MEMBER_BYTES, "bytes");
  }
}
