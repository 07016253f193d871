package io.shmsketch.server.internal.command.exact;

import io.shmsketch.exact.RateDecision;
import io.shmsketch.exact.RateLimit;
import io.shmsketch.exact.RateLimiter;
import io.shmsketch.server.internal.dispatch.Call;
import io.shmsketch.server.internal.keyspace.Members;
import io.shmsketch.server.internal.resp.Numbers;
import io.shmsketch.server.internal.resp.Refusal;
import io.shmsketch.server.internal.resp.Reply;
import java.io.IOException;
import java.time.Duration;

/** The one command of the redis-cell module, over one {@link RateLimiter}. */
public final class Throttle {
  private static final int MILLIS_PER_SECOND = 1000;
  private static final long MAX_NUMBER = Long.MAX_VALUE / MILLIS_PER_SECOND;
  private static final int NO_RETRY = -1;

  private Throttle() {}

  /** Takes {@code key burst count period [quantity]}. The burst is on top of one request. */
  public static void throttle(Call call) throws IOException {
    if (call.size() > 6) {
      throw Refusal.arity(call.command().lowerCaseName());
    }
    long burst = number(call, 2, 0, "burst") + 1;
    long count = number(call, 3, 1, "count");
    Duration period = Duration.ofSeconds(number(call, 4, 1, "period"));
    long quantity = call.size() == 6 ? number(call, 5, 0, "quantity") : 1;
    RateLimit limit = RateLimit.of(count, period, burst);

    RateLimiter limiter = call.keys().throttle();
    RateDecision decision = new RateDecision();
    limiter.tryAcquire(Members.encode(limiter.spec(), call.key()).key(), quantity, limit, decision);

    boolean retries = !decision.granted() && decision.millisToWait() != Long.MAX_VALUE;
    Reply reply = call.reply();
    reply.array(5);
    reply.oneIf(!decision.granted());
    reply.integer(burst);
    reply.integer(decision.remaining());
    reply.integer(retries ? secondsUp(decision.millisToWait()) : NO_RETRY);
    reply.integer(secondsUp(decision.millisToReset()));
  }

  private static long number(Call call, int index, long min, String name) {
    long value = Numbers.integer(call.word(index));
    if (value < min || value > MAX_NUMBER) {
      throw new Refusal("ERR the " + name + " must be from " + min + " to " + MAX_NUMBER);
    }
    return value;
  }

  private static long secondsUp(long millis) {
    return -Math.floorDiv(-millis, MILLIS_PER_SECOND);
  }
}
