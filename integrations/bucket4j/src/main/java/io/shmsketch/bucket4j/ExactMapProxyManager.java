package io.shmsketch.bucket4j;

import static io.github.bucket4j.distributed.serialization.InternalSerializationHelper.deserializeState;
import static io.github.bucket4j.distributed.serialization.InternalSerializationHelper.serializeState;

import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.AbstractProxyManager;
import io.github.bucket4j.distributed.proxy.AbstractProxyManagerBuilder;
import io.github.bucket4j.distributed.remote.CommandResult;
import io.github.bucket4j.distributed.remote.MutableBucketEntry;
import io.github.bucket4j.distributed.remote.RemoteBucketState;
import io.github.bucket4j.distributed.remote.Request;
import io.github.bucket4j.distributed.serialization.Mapper;
import io.github.bucket4j.distributed.serialization.SerializationStyle;
import io.shmsketch.exact.ExactMap;
import io.shmsketch.exact.Value;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Bucket4j's buckets in an {@link ExactMap}, so that all processes that open the map share
 * them. Each call is one atomic update of one key, and no process can hold up another.
 *
 * <pre>{@code
 * ProxyManager<String> buckets = ExactMapProxyManager.builderFor(map).build();
 * }</pre>
 *
 * <p>Unless the builder is given another {@code expirationAfterWrite}, a bucket is forgotten once
 * it has been full for a minute. Asynchronous calls run on the caller's thread, since none waits.
 *
 * @param <K> the keys of the buckets
 */
public final class ExactMapProxyManager<K> extends AbstractProxyManager<K> {
  private static final ExpirationAfterWriteStrategy ONCE_FULL =
      ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofMinutes(1));

  /** Bucket4j can ask for more than the map takes, so any time past this counts as for ever. */
  private static final long LONGEST_TTL_MILLIS = Duration.ofDays(20 * 365).toMillis();

  /** Bucket4j's default goes through streams, which would take most of each call's time. */
  private static final SerializationStyle STYLE = SerializationStyle.BYTE_BUFFER;

  private final ExactMap map;
  private final Mapper<K> keys;
  private final ExpirationAfterWriteStrategy expiry;

  private ExactMapProxyManager(Builder<K> builder) {
    super(builder.getClientSideConfig());
    this.map = builder.map;
    this.keys = builder.keys;
    this.expiry = builder.getExpirationAfterWrite().orElse(ONCE_FULL);
  }

  /** Begins a manager of buckets whose keys are text. The caller closes the map. */
  public static Builder<String> builderFor(ExactMap map) {
    return builderFor(map, Mapper.STRING);
  }

  /** As {@link #builderFor(ExactMap)}, for other keys, such as with {@code Mapper.BYTES}. */
  public static <K> Builder<K> builderFor(ExactMap map, Mapper<K> keys) {
    return new Builder<>(map, keys);
  }

  @Override
  protected <T> CommandResult<T> execute(K key, Request<T> request) {
    Execution<T> execution = new Execution<>(request);
    map.update(keys.toBytes(key), execution);
    return Objects.requireNonNull(execution.result);
  }

  @Override
  protected <T> CompletableFuture<CommandResult<T>> executeAsync(K key, Request<T> request) {
    return CompletableFuture.supplyAsync(() -> execute(key, request), Runnable::run);
  }

  @Override
  public void removeProxy(K key) {
    map.remove(keys.toBytes(key));
  }

  @Override
  protected CompletableFuture<Void> removeAsync(K key) {
    return CompletableFuture.runAsync(() -> removeProxy(key), Runnable::run);
  }

  @Override
  public boolean isAsyncModeSupported() {
    return true;
  }

  @Override
  public boolean isExpireAfterWriteSupported() {
    return true;
  }

  /** One command on one bucket. The map runs it again if another process came first. */
  private final class Execution<T> implements ExactMap.Updater {
    private final Request<T> request;
    private @Nullable CommandResult<T> result;

    Execution(Request<T> request) {
      this.request = request;
    }

    @Override
    public void update(Value value) {
      RemoteBucketState state =
          value.isPresent() ? deserializeState(value.toByteArray(), STYLE) : null;
      MutableBucketEntry bucket = new MutableBucketEntry(state);
      long nowNanos = currentTimeNanos();
      result = request.getCommand().execute(bucket, nowNanos);
      if (bucket.isStateModified()) {
        value.set(serializeState(bucket.get(), request.getBackwardCompatibilityVersion(), STYLE));
        long ttl = expiry.calculateTimeToLiveMillis(bucket.get(), nowNanos);
        if (ttl < 0 || ttl > LONGEST_TTL_MILLIS) { // Bucket4j says "never" with -1.
          value.persist();
        } else {
          value.expireAfter(ttl);
        }
      }
    }
  }

  /**
   * Takes Bucket4j's usual options. Those for timeouts and retries have no effect.
   *
   * @param <K> the keys of the buckets
   */
  public static final class Builder<K>
      extends AbstractProxyManagerBuilder<K, ExactMapProxyManager<K>, Builder<K>> {
    private final ExactMap map;
    private final Mapper<K> keys;

    private Builder(ExactMap map, Mapper<K> keys) {
      this.map = Objects.requireNonNull(map);
      this.keys = Objects.requireNonNull(keys);
    }

    @Override
    public ExactMapProxyManager<K> build() {
      return new ExactMapProxyManager<>(this);
    }

    @Override
    public boolean isExpireAfterWriteSupported() {
      return true;
    }
  }
}
