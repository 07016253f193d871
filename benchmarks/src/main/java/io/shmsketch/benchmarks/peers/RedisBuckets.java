package io.shmsketch.benchmarks.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.bucket4j.distributed.proxy.ClientSideConfig;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.AbstractCompareAndSwapBasedProxyManager;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.AsyncCompareAndSwapOperation;
import io.github.bucket4j.distributed.proxy.generic.compare_and_swap.CompareAndSwapOperation;
import io.github.bucket4j.distributed.remote.RemoteBucketState;
import io.shmsketch.testkit.RedisConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Bucket4j over Redis. Like Bucket4j's own Redis modules, it reads a bucket and then swaps it with
 * a script. It uses a bare blocking socket, and so spares Redis the cost of a client library.
 */
public final class RedisBuckets extends AbstractCompareAndSwapBasedProxyManager<String> {
  private static final String SWAP =
      """
      if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
      redis.call('SET', KEYS[1], ARGV[2], 'PX', 60000)
      return 1""";

  private final RedisConnection redis;
  private final String swap;

  public RedisBuckets(RedisConnection redis) throws IOException {
    super(ClientSideConfig.getDefault());
    this.redis = redis;
    this.swap = new String((byte[]) redis.call("SCRIPT", "LOAD", SWAP), UTF_8);
  }

  @Override
  protected CompareAndSwapOperation beginCompareAndSwapOperation(String key) {
    return new CompareAndSwapOperation() {
      @Override
      public Optional<byte[]> getStateData(Optional<Long> timeout) {
        return call("GET", key) instanceof byte[] state ? Optional.of(state) : Optional.empty();
      }

      @Override
      public boolean compareAndSwap(
          byte @Nullable [] old, byte[] next, RemoteBucketState state, Optional<Long> timeout) {
        return (Long) call("EVALSHA", swap, 1, key, old == null ? "" : old, next) == 1;
      }
    };
  }

  @Override
  public void removeProxy(String key) {
    call("DEL", key);
  }

  @Override
  public boolean isAsyncModeSupported() {
    return false;
  }

  @Override
  protected AsyncCompareAndSwapOperation beginAsyncCompareAndSwapOperation(String key) {
    throw new UnsupportedOperationException();
  }

  @Override
  protected CompletableFuture<Void> removeAsync(String key) {
    throw new UnsupportedOperationException();
  }

  private Object call(Object... words) {
    try {
      return redis.call(words);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
