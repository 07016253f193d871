package io.shmsketch;

import com.dynatrace.hash4j.hashing.ByteAccess;

/**
 * Reads keys in place from a buffer type of your own. Implement {@code getByte}; for speed also
 * {@code getInt} and {@code getLong}, which are little-endian. The accessor checks its own bounds.
 *
 * @param <S> the buffer type
 */
public interface KeyAccess<S> extends ByteAccess<S> {}
