package io.shmsketch.exact;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.internal.table.Lookup;
import io.shmsketch.internal.table.Table;

/**
 * The value that a limiter keeps for a key, which is an <em>account</em> for each rule that the key
 * has used lately. An account counts permits and not time, so it still holds when its rule changes.
 *
 * <p>A call first {@link #load}s the accounts into the entry's draft, in the order of its own rules
 * and brought up to its own time. It decides on the draft, and stores it only if it grants.
 */
final class Usage {
  /** The words of one account. */
  static final int WORDS = 5;

  /** The rule's period, above a bit that marks a quota. */
  private static final int KIND = 0;

  // The whole permits that are used, and the part of one more.
  private static final int USED = 1;
  private static final int PART = 2;

  // When those were counted, and when nothing will be left of them.
  private static final int COUNTED = 3;
  private static final int LAPSES = 4;

  private static final int MAX_ACCOUNTS = 2 * RateLimit.MAX_RULES;

  private Usage() {}

  /** Returns the words of one account, whose last is its deadline. */
  static long[] account(Rule rule, long used, long part, long now) {
    return new long[] {kindOf(rule), used, part, now, now + rule.millisToEarn(used, part)};
  }

  /**
   * Drafts an account for each rule, followed by those that belong to other calls' rules, and
   * returns how many that makes.
   *
   * <p>A rule has the account of its own kind and period. If there is none it may be a changed
   * rule, so it starts from a copy of the account of its kind that was used last. The original
   * stays, for callers who still use it. So do accounts that have lapsed, or their rules would seem
   * new again.
   */
  static int load(Lookup entry, Rule[] rules, long now) {
    int stored = entry.isPresent() ? entry.valueLength() / (WORDS * Long.BYTES) : 0;
    if (stored > MAX_ACCOUNTS) {
      throw damaged();
    }
    int others = (1 << stored) - 1;
    int unmatched = 0;
    for (int i = 0; i < rules.length; i++) {
      int own = find(entry, others, kindOf(rules[i]));
      others &= ~own;
      unmatched |= own == 0 ? 1 << i : 0;
      draft(entry, i, rules[i], own, now);
    }
    for (; unmatched != 0 && others != 0; unmatched &= unmatched - 1) {
      int i = Integer.numberOfTrailingZeros(unmatched);
      draft(entry, i, rules[i], latest(entry, others, rules[i]), now);
    }
    int accounts = rules.length;
    // The accounts are in the order of their last use, so it is the stalest that find no room.
    for (; others != 0 && accounts < MAX_ACCOUNTS; others &= others - 1, accounts++) {
      for (int word = 0; word < WORDS; word++) {
        entry.draft(accounts * WORDS + word, entry.word(offsetOf(others) + word));
      }
    }
    return accounts;
  }

  /** Returns the bit of the first of some accounts that has a kind and period, or 0. */
  private static int find(Lookup entry, int accounts, long kind) {
    int left = accounts;
    while (left != 0 && entry.word(offsetOf(left) + KIND) != kind) {
      left &= left - 1;
    }
    return left & -left;
  }

  /**
   * Returns the bit of the first of some accounts that is, like a rule, a quota or a rate, or 0.
   */
  private static int latest(Lookup entry, int accounts, Rule rule) {
    int left = accounts;
    while (left != 0 && ((entry.word(offsetOf(left) + KIND) ^ kindOf(rule)) & 1) != 0) {
      left &= left - 1;
    }
    return left & -left;
  }

  /** Drafts a rule's account from a stored one, given as a bit, or from nothing. */
  private static void draft(Lookup entry, int index, Rule rule, int account, long now) {
    long used = 0;
    long part = 0;
    long lapses = now;
    if (account != 0 && entry.word(offsetOf(account) + LAPSES) > now) {
      int from = offsetOf(account);
      long kind = entry.word(from + KIND);
      used = entry.word(from + USED);
      part = entry.word(from + PART);
      lapses = entry.word(from + LAPSES);
      long elapsed = now - entry.word(from + COUNTED);
      if (used < 0
          || used > 2 * Rule.MAX_PERMITS
          || part < 0
          || part >= kind >> 1
          || lapses >= Table.NEVER) {
        throw damaged();
      }
      if (kind != kindOf(rule) && part != 0) { // Parts of another period do not carry over.
        used++;
        part = 0;
      }
      if (kind != kindOf(rule)) { // A long period's use may empty a short one, but not overdraw it.
        used = Math.min(used, rule.burst());
      }
      if (rule.isQuota()
          && kind != kindOf(rule)) { // What was used counts in one period of this rule.
        long counted = now - elapsed;
        lapses = Math.max(now, Math.min(lapses, counted - counted % rule.period() + rule.period()));
        used = lapses > now ? used : 0;
      }
      if (!rule.isQuota() && elapsed > 0) {
        long earned = Rule.divide(elapsed, rule.permits(), 0, rule.period());
        part -= elapsed * rule.permits() - earned * rule.period();
        used -= earned + (part < 0 ? 1 : 0);
        part += part < 0 ? rule.period() : 0;
      }
    }
    int at = index * WORDS;
    entry.draft(at + KIND, kindOf(rule));
    entry.draft(at + USED, Math.max(0, used));
    entry.draft(at + PART, used < 0 ? 0 : part);
    entry.draft(at + COUNTED, now);
    entry.draft(at + LAPSES, lapses);
  }

  /** Returns the milliseconds until every rule has so many permits. */
  static long millisToWait(Lookup entry, Rule[] rules, long permits, long now) {
    long longest = 0;
    for (int i = 0; i < rules.length; i++) {
      longest = Math.max(longest, millisToWait(entry, i, rules[i], permits, now));
    }
    return longest;
  }

  private static long millisToWait(Lookup entry, int index, Rule rule, long permits, long now) {
    if (permits <= available(entry, index, rule)) {
      return 0;
    }
    if (permits > rule.burst()) {
      return Long.MAX_VALUE;
    }
    long lacking = entry.drafted(index * WORDS + USED) + permits - rule.room();
    return millisUntilGone(entry, index, rule, lacking, -rule.roomPart(), now);
  }

  /** Returns the milliseconds until so many permits, and the account's part plus some, are back. */
  private static long millisUntilGone(
      Lookup entry, int index, Rule rule, long permits, long parts, long now) {
    long lapses = entry.drafted(index * WORDS + LAPSES) - now;
    return rule.isQuota()
        ? lapses
        : Math.min(lapses, rule.millisToEarn(permits, entry.drafted(index * WORDS + PART) + parts));
  }

  static long available(Lookup entry, Rule[] rules) {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < rules.length; i++) {
      least = Math.min(least, available(entry, i, rules[i]));
    }
    return least;
  }

  private static long available(Lookup entry, int index, Rule rule) {
    long started = entry.drafted(index * WORDS + PART) > rule.roomPart() ? 1 : 0;
    long left = rule.room() - entry.drafted(index * WORDS + USED) - started;
    return Math.max(0, Math.min(rule.burst(), left));
  }

  /**
   * Adds permits to what each rule has used, or gives them back if they are negative. Returns the
   * time at which nothing will be left in any account.
   */
  static long charge(Lookup entry, Rule[] rules, int accounts, long permits, long now) {
    for (int i = 0; i < rules.length; i++) {
      Rule rule = rules[i];
      int at = i * WORDS;
      long sum = entry.drafted(at + USED) + permits;
      long used = Math.max(0, sum);
      long part = sum < 0 ? 0 : entry.drafted(at + PART);
      long life =
          !rule.isQuota()
              ? rule.millisToEarn(used, part)
              : used == 0 ? 0 : rule.period() - now % rule.period();
      entry.draft(at + USED, used);
      entry.draft(at + PART, part);
      entry.draft(at + LAPSES, now + life);
    }
    long deadline = now;
    for (int i = 0; i < accounts; i++) {
      deadline = Math.max(deadline, entry.drafted(i * WORDS + LAPSES));
    }
    return deadline;
  }

  /** Fills in a decision, for a draft that has been charged if the wait is 0. */
  static void describe(
      Lookup entry, Rule[] rules, long permits, long wait, long now, RateDecision into) {
    long remaining = available(entry, rules);
    int i = 0;
    while (wait == 0
        ? available(entry, i, rules[i]) != remaining
        : millisToWait(entry, i, rules[i], permits, now) != wait) {
      i++;
    }
    into.limit = rules[i].burst();
    into.remaining = remaining;
    into.millisToWait = wait;
    into.millisToReset =
        millisUntilGone(entry, i, rules[i], entry.drafted(i * WORDS + USED), 0, now);
  }

  private static long kindOf(Rule rule) {
    return rule.period() << 1 | (rule.isQuota() ? 1 : 0);
  }

  /** Returns the first word of the first of some accounts, which are given as bits. */
  private static int offsetOf(int accounts) {
    return Integer.numberOfTrailingZeros(accounts) * WORDS;
  }

  private static SketchDamagedException damaged() {
    return new SketchDamagedException("an impossible count of used permits");
  }
}
