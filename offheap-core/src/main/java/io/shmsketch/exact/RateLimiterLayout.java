package io.shmsketch.exact;

import static io.shmsketch.SketchOption.Kind.INTEGER;
import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.SketchOption;
import io.shmsketch.SketchSpec;
import io.shmsketch.SketchType;
import io.shmsketch.internal.legacy.OldRate;
import io.shmsketch.internal.legacy.OldTable;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.Spec;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of {@link RateLimiter}.
 *
 * @param rate the limit of the calls that give none
 */
record RateLimiterLayout(TableSize size, @Nullable Rule rate) implements TableLayout<RateLimiter> {
  private static final int OWN_PARAMETERS = 3;

  private static final SketchOption RATE =
      new SketchOption(
          "rate", SketchOption.Kind.RATE, "N/TIME", "The permits for each key, such as 100/1s.");
  private static final SketchOption BURST =
      new SketchOption(
          "burst", INTEGER, "N", "The permits that a key may take at once (the rate's N).");

  static final TypeDescriptor<RateLimiter> TYPE =
      new TypeDescriptor<>(
          "rate-limiter",
          RateLimiter.class,
          RateLimiterLayout::decode,
          List.of(CAPACITY, RATE, BURST, MAX_KEY_BYTES),
          RateLimiterLayout::specOf,
          keys -> RateLimiter.spec(keys, 100, CommonOptions.EXAMPLE_WINDOW));

  private static SketchSpec<RateLimiter> specOf(SketchType.Options options) {
    TableSize size = TableSize.of(options);
    long permits = options.integer(RATE);
    long period = TableSize.millis("period", options.duration(RATE));
    return Spec.withRandomSeed(
        new RateLimiterLayout(size, Rule.rate(permits, period, options.integer(BURST, permits))));
  }

  private static Layout<RateLimiter> decode(long[] words) {
    if (!TableSize.isOld(words, OWN_PARAMETERS)) {
      Rule rate = words[1] == 0 ? null : Rule.rate(words[1], words[2], words[3]);
      return new RateLimiterLayout(TableSize.decode(words, OWN_PARAMETERS), rate);
    }
    TableSize size = TableSize.ofOld(words[0], TableSize.keyLimit(words[4]));
    return new RateLimiterLayout(size, Rule.rate(words[1], words[2], words[3]))
        .asOld(
            Math.multiplyExact(2, words[0]), new OldRate(words[1], words[2]).lifeMillis(words[3]));
  }

  @Override
  public TypeDescriptor<RateLimiter> type() {
    return TYPE;
  }

  @Override
  public TableLayout<RateLimiter> withSize(TableSize other) {
    return new RateLimiterLayout(other, rate);
  }

  @Override
  public int valueBytes() {
    return Usage.WORDS * Long.BYTES;
  }

  @Override
  public Parameter[] ownParameters() {
    return new Parameter[] {
      Parameter.asked("permits", rate == null ? 0 : rate.permits()),
      Parameter.asked("period-ms", rate == null ? 0 : rate.period()),
      Parameter.asked("burst", rate == null ? 0 : rate.burst())
    };
  }

  @Override
  public boolean hasTime() {
    return true;
  }

  @Override
  public String accuracy() {
    return rate == null
        ? "exactly the limit that each call gives, for each key"
        : "exactly " + rate + ", for each key";
  }

  @Override
  public RateLimiter attach(Attachment attachment, OldTable.@Nullable Shape old) {
    return new RateLimiter(attachment, this, old);
  }
}
