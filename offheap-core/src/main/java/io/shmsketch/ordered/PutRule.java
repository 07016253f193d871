package io.shmsketch.ordered;

import io.shmsketch.internal.kernel.sortedset.PutFlags;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A condition that {@link SkipListSet#put(long, double, PutRule)} checks in the same atomic step as
 * it writes. Rules combine: a leaderboard of each player's best score, which keeps the best players
 * once it is full, uses {@code IF_GREATER.and(DROP_LOWEST)}.
 */
public final class PutRule {
  /** The name of each flag, from the lowest bit. */
  private static final List<String> NAMES =
      List.of("IF_ABSENT", "IF_PRESENT", "IF_GREATER", "IF_LESS", "DROP_LOWEST");

  /** Every combination exists once, so that combining allocates nothing. */
  private static final PutRule[] ALL =
      IntStream.range(0, 1 << NAMES.size()).mapToObj(PutRule::new).toArray(PutRule[]::new);

  /** Adds a new member, and leaves a present one alone. Like {@code NX} in Redis. */
  public static final PutRule IF_ABSENT = ALL[PutFlags.IF_ABSENT];

  /** Sets the score of a present member, and adds none. Like {@code XX} in Redis. */
  public static final PutRule IF_PRESENT = ALL[PutFlags.IF_PRESENT];

  /** Adds a new member, and only raises the score of a present one. Like {@code GT} in Redis. */
  public static final PutRule IF_GREATER = ALL[PutFlags.IF_GREATER];

  /** Adds a new member, and only lowers the score of a present one. Like {@code LT} in Redis. */
  public static final PutRule IF_LESS = ALL[PutFlags.IF_LESS];

  /**
   * Makes room in a full set by removing its lowest member, if the new one comes after that in the
   * set's order. If it does not, the put returns false instead of throwing.
   */
  public static final PutRule DROP_LOWEST = ALL[PutFlags.DROP_LOWEST];

  final int flags;

  private PutRule(int flags) {
    this.flags = flags;
  }

  /**
   * Returns the rule that applies both this one and another.
   *
   * @throws IllegalArgumentException for {@link #IF_GREATER} with {@link #IF_LESS}, and for {@link
   *     #IF_ABSENT} with a rule about present members
   */
  public PutRule and(PutRule other) {
    int both = flags | other.flags;
    if (Integer.bitCount(both & (PutFlags.IF_ABSENT | PutFlags.IF_GREATER | PutFlags.IF_LESS)) > 1
        || Integer.bitCount(both & (PutFlags.IF_ABSENT | PutFlags.IF_PRESENT)) > 1) {
      throw new IllegalArgumentException(this + " cannot be combined with " + other);
    }
    return ALL[both];
  }

  @Override
  public String toString() {
    return IntStream.range(0, NAMES.size())
        .filter(bit -> (flags >> bit & 1) != 0)
        .mapToObj(NAMES::get)
        .collect(Collectors.joining(" and "));
  }
}
