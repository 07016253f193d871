package io.shmsketch.internal.kernel.exact;

import static io.shmsketch.internal.chain.Chains.NONE;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.chain.ExpiringChains;
import io.shmsketch.internal.chain.ExpiringTable;
import io.shmsketch.internal.chain.TableClock;
import io.shmsketch.internal.chain.ValueWord;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.key.KeyView;

/**
 * A token bucket for each key, in one word, by the generic cell rate algorithm. The word says when
 * the bucket will be full again, as the {@linkplain Rate ticks} from then to the record's deadline.
 * A grant moves that moment later by CAS, and a refusal writes nothing. The ticks from now to that
 * moment are the key's <em>debt</em>.
 *
 * <p>A record expires only once its bucket is full, so an absent key is one with no debt. When a
 * grant would put the moment past the deadline, the caller (1) closes the word by CAS, and (2) adds
 * a successor that has the closed debt plus its own. A kill between the two grants nothing, and
 * whoever next finds the word closed does step 2 for its own request.
 */
public final class TokenBuckets {
  private static final long EXPIRED = -1;

  private final ExpiringChains chains;
  private final TableClock clock;
  private final long burst;
  private final long ticksPerMilli;
  private final long ticksPerPermit;
  private final long burstTicks;
  private final long lifeTicks;

  public TokenBuckets(ExpiringTable table, Rate rate) {
    this.chains = table.chains();
    this.clock = table.clock();
    this.burst = rate.burst();
    this.ticksPerMilli = rate.ticksPerMilli();
    this.ticksPerPermit = rate.ticksPerPermit();
    this.burstTicks = burst * ticksPerPermit;
    this.lifeTicks = rate.lifeMillis() * ticksPerMilli;
  }

  public boolean tryAcquire(KeyView key, long permits) {
    long cost = costOf(permits);
    while (true) {
      long head = chains.head(key);
      long now = clock.now();
      long record = chains.find(key, head, now);
      long debt = 0;
      if (record != NONE) {
        long word = chains.load(record);
        long left = ticksLeft(record, now);
        if (left == EXPIRED) {
          continue;
        }
        debt = debt(word, left);
        if (debt + cost > burstTicks) {
          if (isCurrent(now)) {
            return false;
          }
          continue;
        }
        if (!ValueWord.isClosed(word)) {
          boolean fits = debt + cost <= left;
          long next = fits ? ValueWord.of(left - debt - cost) : ValueWord.closed(word);
          if (!chains.compareAndSet(record, word, next)) {
            continue;
          }
          if (fits) {
            return true;
          }
        }
      }
      if (chains.tryAdd(key, head, now, ValueWord.of(lifeTicks - debt - cost), 0, false)) {
        return true;
      }
    }
  }

  /** Returns the milliseconds until so many permits are there, if nobody takes any meanwhile. */
  public long millisToWait(KeyView key, long permits) {
    long cost = costOf(permits);
    while (true) {
      long head = chains.head(key);
      long now = clock.now();
      long record = chains.find(key, head, now);
      if (record == NONE) {
        return 0;
      }
      long word = chains.load(record);
      long left = ticksLeft(record, now);
      if (left != EXPIRED && isCurrent(now)) {
        long lacking = Math.max(0, debt(word, left) + cost - burstTicks);
        return (lacking + ticksPerMilli - 1) / ticksPerMilli;
      }
    }
  }

  /**
   * A thread that paused after reading the time may see grants that were made later. Measured from
   * its old time, their debt would look too large.
   */
  private boolean isCurrent(long now) {
    return clock.stored() <= now;
  }

  private long ticksLeft(long record, long now) {
    long deadline = chains.deadline(record);
    return deadline > now ? Math.max(0, (deadline - now) * ticksPerMilli) : EXPIRED;
  }

  private long debt(long word, long ticksLeft) {
    long margin = ValueWord.payload(word);
    if (margin < 0 || margin >= lifeTicks || ticksLeft > lifeTicks) {
      throw new SketchDamagedException("an impossible state of a bucket");
    }
    return Math.max(0, ticksLeft - margin);
  }

  private long costOf(long permits) {
    return Checks.inRange("permits", permits, 1, burst) * ticksPerPermit;
  }
}
