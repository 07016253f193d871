package io.shmsketch.exact;

import static io.shmsketch.SketchOption.Kind.INTEGER;
import static io.shmsketch.internal.type.CommonOptions.CAPACITY;
import static io.shmsketch.internal.type.CommonOptions.MAX_KEY_BYTES;

import io.shmsketch.SketchOption;
import io.shmsketch.internal.chain.ExpiringShape;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.kernel.exact.Rate;
import io.shmsketch.internal.type.Attachment;
import io.shmsketch.internal.type.CommonOptions;
import io.shmsketch.internal.type.Layout;
import io.shmsketch.internal.type.Parameter;
import io.shmsketch.internal.type.TypeDescriptor;
import java.util.List;
import java.util.Optional;
import org.agrona.concurrent.SystemEpochClock;

/** The parameters of {@link RateLimiter}, whose body is a table that expires. */
record RateLimiterLayout(long capacity, Rate rate, int maxKeyBytes)
    implements TableLayout<RateLimiter> {
  /** A busy key has a live record and its successor. See {@link Rate#lifeMillis}. */
  private static final int RECORDS_PER_KEY = 2;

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
          words ->
              new RateLimiterLayout(
                  words[0], new Rate(words[1], words[2], words[3]), Checks.maxKeyBytes(words[4])),
          List.of(CAPACITY, RATE, BURST, MAX_KEY_BYTES),
          options ->
              RateLimiter.spec(
                  options.integer(CAPACITY),
                  options.integer(RATE),
                  options.duration(RATE),
                  options.integer(BURST, options.integer(RATE)),
                  CommonOptions.maxKeyBytes(options)),
          keys -> RateLimiter.spec(keys, 100, CommonOptions.EXAMPLE_WINDOW));

  RateLimiterLayout {
    Checks.inRange("capacity", capacity, 1, ExpiringShape.MAX_RECORDS / RECORDS_PER_KEY);
  }

  @Override
  public TableSize size() {
    return new TableSize(RECORDS_PER_KEY * capacity, rate.lifeMillis(), maxKeyBytes);
  }

  @Override
  public TypeDescriptor<RateLimiter> type() {
    return TYPE;
  }

  @Override
  public List<Parameter> parameters() {
    return List.of(
        Parameter.asked("capacity", capacity),
        Parameter.asked("permits", rate.permits()),
        Parameter.asked("period-ms", rate.periodMillis()),
        Parameter.asked("burst", rate.burst()),
        Parameter.asked("max-key-bytes", maxKeyBytes));
  }

  @Override
  public Optional<Layout<RateLimiter>> withCapacity(long other) {
    return Optional.of(new RateLimiterLayout(other, rate, maxKeyBytes));
  }

  @Override
  public String accuracy() {
    return "exactly %d permits per %d ms, and bursts of %d, for each of %d keys active in any %d ms"
        .formatted(rate.permits(), rate.periodMillis(), rate.burst(), capacity, rate.lifeMillis());
  }

  @Override
  public RateLimiter attach(Attachment attachment) {
    return new RateLimiter(attachment, this, SystemEpochClock.INSTANCE);
  }
}
