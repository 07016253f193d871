package io.shmsketch.server.internal.keyspace;

import io.shmsketch.KeyType;
import io.shmsketch.SketchSpec;
import io.shmsketch.server.internal.resp.Bytes;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Request;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The members, fields and items of Redis's commands, which are the keys of a sketch. They pass as
 * they are, except that a sketch which declares {@code long} keys has them spelled in decimal.
 */
public final class Members {
  private static final String NOT_A_LONG =
      "ERR the keys of this sketch are 64-bit integers, in decimal";

  private Members() {}

  /** Returns a client's word as the sketch holds it. */
  public static Bytes encode(SketchSpec<?> spec, Bytes word) {
    if (spec.keyType() != KeyType.LONG) {
      return word;
    }
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return Bytes.of(bytes.putLong(Numbers.integer(word, NOT_A_LONG)).array());
  }

  /** Returns the first bytes of an array, which a sketch holds, as a client spells them. */
  public static Bytes decode(SketchSpec<?> spec, byte[] member, int length) {
    return spec.keyType() != KeyType.LONG
        ? new Bytes(member, 0, length)
        : Bytes.of(Long.toString(ByteBuffer.wrap(member).order(ByteOrder.LITTLE_ENDIAN).getLong()));
  }

  public static Bytes decode(SketchSpec<?> spec, byte[] member) {
    return decode(spec, member, member.length);
  }

  /**
   * Checks every {@code step}th word from {@code first} on, so that a command with one bad member
   * changes nothing. Returns the length of the longest.
   */
  public static int longest(SketchSpec<?> spec, Request request, int first, int step) {
    int longest = 0;
    for (int i = first; i < request.size(); i += step) {
      longest = Math.max(longest, encode(spec, request.word(i)).length());
    }
    return longest;
  }

  /** As {@link #longest}, and refuses any that is too long for the sketch. */
  public static void requireFit(SketchSpec<?> spec, Request request, int first, int step) {
    if (longest(spec, request, first, step) > spec.maxKeyBytes()) {
      throw Refusal.tooLarge("a member", spec.maxKeyBytes(), "bytes");
    }
  }
}
