package io.shmsketch.internal.memory;

import io.shmsketch.SketchRetiredException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.MappedByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * All access to a sketch's bytes: little-endian 64-bit words at {@code long} offsets that are
 * multiples of 8. A buffer's index is an {@code int}, so the bytes are split into chunks, which are
 * direct buffers of {@link #CHUNK_BYTES} each. No offset reaches outside them.
 *
 * <p>For a single writer, nothing can come between a load and a store, so each atomic update
 * becomes those two. The store keeps its order with all earlier ones, which is all that a reader
 * relies on.
 *
 * <p>Closing only drops the buffers. A thread that already holds one finishes on memory that the
 * collector keeps mapped, or is stopped by the arena's own check, so no race can crash the JVM.
 * Before Java 25 a var handle does not itself keep its buffer reachable, so each access that uses
 * one ends with a reachability fence.
 */
@SuppressWarnings("ReachabilityFenceUsage") // an access that throws has not touched the memory
public final class Memory {
  private static final int CHUNK_SHIFT = 30;
  public static final int CHUNK_BYTES = 1 << CHUNK_SHIFT;

  /** The most bytes that are passed at once to or from a stream or a checksum. */
  public static final int PIECE_BYTES = 1 << 16;

  private static final int CACHE_LINE_BYTES = 64;
  private static final int PAGE_BYTES = 4096;
  private static final int CACHED_BYTES = 1 << 20;
  private static final VarHandle WATCHED_CHUNK = watchedHandle();
  private static final VarHandle WORDS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /**
   * Which ordered store is the cheap one. On ARM a release store is compiled with a full barrier.
   */
  private static final boolean VOLATILE_STORES_ARE_CHEAP =
      "aarch64".equals(System.getProperty("os.arch"));

  /** The bits of a word that {@link #whileEqual} compares. */
  public static final long WATCHED_BITS = -1L << 45;

  /**
   * What a memory has in common with its views. It is apart because a map has a view for each key.
   */
  private static final class Whole {
    final long size;
    final boolean readOnly;
    final boolean isSplit;
    final Backing backing;
    final Extents extents;
    final AtomicBoolean closed = new AtomicBoolean();
    MappedByteBuffer @Nullable [] chunks;

    Whole(MappedByteBuffer[] chunks, long size, Backing backing, Extents extents) {
      this.size = size;
      this.readOnly = chunks[0].isReadOnly();
      this.isSplit = chunks.length > 1;
      this.backing = backing;
      this.extents = extents;
      this.chunks = chunks;
    }
  }

  private final Whole whole;

  // Set before a handle is made, if only one thread at a time will write.
  private @Nullable WriterSeat seat;

  // The chunk when there is just one, so that finding it does not wait for the hash. Every direct
  // buffer is a MappedByteBuffer, and that type lets the compiler bind calls without a profile.
  private @Nullable MappedByteBuffer only;

  // The only chunk again, for plain accesses. As words it needs fewer checks, and the compiler can
  // keep their results across a store, which it cannot after a var handle's.
  private @Nullable LongBuffer onlyWords;

  // In a view, the chunk that has the watched word, and that word's bits above its index there.
  private final @Nullable MappedByteBuffer watchedChunk;
  private final long watched;

  /** Spans direct buffers, of which all but the last have {@link #CHUNK_BYTES}. */
  public Memory(ByteBuffer[] buffers, Backing backing) {
    MappedByteBuffer[] views = new MappedByteBuffer[buffers.length];
    long bytes = 0;
    for (int i = 0; i < views.length; i++) {
      if (!buffers[i].isDirect()) {
        throw new IllegalArgumentException("a sketch needs a direct buffer, not one on the heap");
      }
      if (buffers[i].alignmentOffset(buffers[i].position(), Long.BYTES) != 0) {
        throw new IllegalArgumentException("a sketch must start at an address aligned to 8 bytes");
      }
      views[i] = (MappedByteBuffer) buffers[i].slice().order(ByteOrder.LITTLE_ENDIAN);
      bytes += views[i].capacity();
    }
    this.whole = new Whole(views, bytes, backing, new Extents(this));
    this.only = whole.isSplit ? null : views[0];
    this.onlyWords = whole.isSplit ? null : views[0].asLongBuffer();
    this.watchedChunk = null;
    this.watched = 0;
  }

  private Memory(Memory viewed, long offset, long value) {
    this.whole = viewed.whole;
    this.seat = viewed.seat;
    this.only = viewed.only;
    this.onlyWords = viewed.onlyWords;
    this.watchedChunk = viewed.chunk(offset);
    this.watched = (value & WATCHED_BITS) | index(offset);
  }

  /**
   * Returns a view for a sketch whose bytes may be given to another. Once the {@link #WATCHED_BITS}
   * of a word differ from those of a value, {@link #refresh} throws {@link SketchRetiredException},
   * and so does every operation on the sketch.
   */
  public Memory whileEqual(long offset, long value) {
    return new Memory(this, offset, value);
  }

  /** Returns zeroed, cache-aligned memory that the collector frees. */
  public static Memory allocate(long size) {
    ByteBuffer[] buffers = new ByteBuffer[chunkCount(size)];
    for (int i = 0; i < buffers.length; i++) {
      int bytes = chunkSize(size, i);
      ByteBuffer padded = ByteBuffer.allocateDirect(bytes + 2 * CACHE_LINE_BYTES);
      buffers[i] = padded.alignedSlice(CACHE_LINE_BYTES).limit(bytes);
    }
    return new Memory(buffers, Backing.PRIVATE);
  }

  /** Returns a view of the {@code size} bytes from a buffer's position. */
  public static Memory over(ByteBuffer buffer, long size) {
    ByteBuffer[] buffers = new ByteBuffer[chunkCount(size)];
    for (int i = 0; i < buffers.length; i++) {
      buffers[i] = buffer.slice(buffer.position() + i * CHUNK_BYTES, chunkSize(size, i));
    }
    return new Memory(buffers, Backing.CALLERS);
  }

  public static int chunkCount(long size) {
    return (int) ((size + CHUNK_BYTES - 1) >>> CHUNK_SHIFT);
  }

  public static int chunkSize(long size, int chunk) {
    return (int) Math.min(CHUNK_BYTES, size - ((long) chunk << CHUNK_SHIFT));
  }

  public long size() {
    return whole.size;
  }

  public boolean isReadOnly() {
    return whole.readOnly;
  }

  /** Returns whether so many bytes are few enough that prefetching would only add work. */
  public static boolean fitsCache(long bytes) {
    return bytes <= CACHED_BYTES;
  }

  /**
   * Replaces offsets by the words there, read plainly in a loop so tight that the misses overlap.
   */
  public void gather(long[] offsets, int from, int to) {
    for (int i = from; i < to; i++) {
      offsets[i] = getPlain(offsets[i]);
    }
  }

  /**
   * Returns whether so many bytes are enough that even a single key should {@link #prefetch} first.
   */
  public static boolean dwarfsCache(long bytes) {
    return bytes > 4L * CACHED_BYTES;
  }

  /** Starts the cache miss for a word, so that it overlaps others. */
  public void prefetch(long offset) {
    use(getPlain(offset));
  }

  /** Loads four cache lines from an offset, unless it is near an end. {@link #use} the result. */
  public long load(long offset) {
    LongBuffer words = onlyWords;
    if (words == null) {
      return offset + 192 < whole.size
          ? getPlain(offset)
              ^ getPlain(offset + 64)
              ^ getPlain(offset + 128)
              ^ getPlain(offset + 192)
          : 0;
    }
    int at = index(offset) / Long.BYTES;
    return at + 24 < words.limit()
        ? words.get(at) ^ words.get(at + 8) ^ words.get(at + 16) ^ words.get(at + 24)
        : 0;
  }

  /** Keeps the compiler from dropping the loads that gave a value. Any use of it will do. */
  public void use(long value) {
    if (value == Long.MIN_VALUE) {
      refresh();
    }
  }

  /** Stops the compiler from reusing earlier reads, at the cost of one cached load. */
  public void refresh() {
    // This spells out isStillEqual. Java 25 would not inline that where views are rare, and a call
    // on any path makes the usual one keep its values on the stack and repeat its checks.
    MappedByteBuffer chunk = (MappedByteBuffer) WATCHED_CHUNK.getOpaque(this);
    if (chunk != null) {
      if (whole.chunks == null
          || (((long) WORDS.get(chunk, (int) watched) ^ watched) & WATCHED_BITS) != 0) {
        throw isClosed() ? closedError() : new SketchRetiredException();
      }
      Reference.reachabilityFence(chunk);
    }
  }

  /** Returns false if this is a view {@link #whileEqual} whose time is over. */
  public boolean isStillEqual() {
    MappedByteBuffer chunk = watchedChunk;
    boolean equal =
        chunk == null
            || (whole.chunks != null
                && (((long) WORDS.get(chunk, (int) watched) ^ watched) & WATCHED_BITS) == 0);
    Reference.reachabilityFence(chunk);
    return equal;
  }

  /**
   * Reads with no ordering, and the compiler may reuse an earlier result. An operation must first
   * {@link #refresh} or make a stronger access, or a caller that polls could miss an update for
   * ever.
   */
  public long getPlain(long offset) {
    LongBuffer words = onlyWords;
    // As one expression this would pass 35 bytes, and be inlined only where it is hot.
    if (words != null) {
      return words.get(index(offset) / Long.BYTES);
    }
    return chunkIfSplit(offset).getLong(index(offset));
  }

  /** Returns the offset of the first word in a range that is not zero, or else the range's end. */
  public long nextNonZero(long from, long to) {
    LongBuffer words = onlyWords;
    long at = from;
    if (words != null) { // The compiler moves the checks out of a loop that counts with an int.
      int word = (int) (from / Long.BYTES);
      for (int end = (int) (to / Long.BYTES) - 3; word < end; word += 4) {
        if ((words.get(word) | words.get(word + 1) | words.get(word + 2) | words.get(word + 3))
            != 0) {
          break;
        }
      }
      at = (long) word * Long.BYTES;
    }
    while (at != to && getPlain(at) == 0) {
      at += Long.BYTES;
    }
    return at;
  }

  /** As {@link #getPlain}, for the 8 bytes from any offset of memory that no longer changes. */
  public long getUnaligned(long offset) {
    MappedByteBuffer chunk = only;
    if (chunk != null) {
      return chunk.getLong((int) offset);
    }
    long word = offset & -Long.BYTES;
    int shift = (int) (offset - word) * Byte.SIZE;
    long low = getPlain(word);
    return shift == 0 ? low : low >>> shift | getPlain(word + Long.BYTES) << -shift;
  }

  /**
   * As {@link #getPlain}, for a word that is about to be updated atomically. The two then share
   * checks.
   */
  public long getToUpdate(long offset) {
    ByteBuffer chunk = chunk(offset);
    long result = (long) WORDS.get(chunk, index(offset));
    Reference.reachabilityFence(chunk);
    return result;
  }

  public long getOpaque(long offset) {
    ByteBuffer chunk = chunk(offset);
    long result = (long) WORDS.getOpaque(chunk, index(offset));
    Reference.reachabilityFence(chunk);
    return result;
  }

  public long getVolatile(long offset) {
    ByteBuffer chunk = chunk(offset);
    long result = (long) WORDS.getVolatile(chunk, index(offset));
    Reference.reachabilityFence(chunk);
    return result;
  }

  /** Writes memory that nobody else can see yet. */
  public void putPlain(long offset, long value) {
    LongBuffer words = onlyWords;
    if (words != null) {
      words.put(index(offset) / Long.BYTES, value);
    } else {
      chunkIfSplit(offset).putLong(index(offset), value);
    }
  }

  public void putVolatile(long offset, long value) {
    ByteBuffer chunk = chunk(offset);
    WORDS.setVolatile(chunk, index(offset), value);
    Reference.reachabilityFence(chunk);
  }

  public boolean compareAndSet(long offset, long expected, long value) {
    return seat == null
        ? compareAndSetAtomically(offset, expected, value)
        : compareAndSetAlone(offset, expected, value);
  }

  /** As {@link #compareAndSet}, for a word that others may write even beside a single writer. */
  public boolean compareAndSetAtomically(long offset, long expected, long value) {
    ByteBuffer chunk = chunk(offset);
    boolean result = WORDS.compareAndSet(chunk, index(offset), expected, value);
    Reference.reachabilityFence(chunk);
    return result;
  }

  /**
   * An atomic update that is in no order with other accesses, and may fail for no reason. It costs
   * much less on ARM, and suits a word that an ordered update of another word always follows.
   */
  public boolean weakCompareAndSetPlain(long offset, long expected, long value) {
    ByteBuffer chunk = chunk(offset);
    boolean result = WORDS.weakCompareAndSetPlain(chunk, index(offset), expected, value);
    Reference.reachabilityFence(chunk);
    return result;
  }

  /**
   * Returns the value found, which equals {@code expected} if the word was set. It is atomic even
   * for a single writer.
   */
  public long compareAndExchangeAtomically(long offset, long expected, long value) {
    ByteBuffer chunk = chunk(offset);
    long result = (long) WORDS.compareAndExchange(chunk, index(offset), expected, value);
    Reference.reachabilityFence(chunk);
    return result;
  }

  public long getAndAdd(long offset, long delta) {
    ByteBuffer chunk = chunk(offset);
    int index = index(offset);
    long result;
    if (seat == null) {
      result = (long) WORDS.getAndAdd(chunk, index, delta);
    } else {
      result = (long) WORDS.get(chunk, index);
      putInOrder(chunk, index, result + delta);
    }
    Reference.reachabilityFence(chunk);
    return result;
  }

  /** Adds to a word on which no other depends, so that a single writer needs no ordered store. */
  public void addUnordered(long offset, long delta) {
    if (seat != null) {
      putAlone(offset, getPlain(offset) + delta);
    } else {
      ByteBuffer chunk = chunk(offset);
      var unused = (long) WORDS.getAndAdd(chunk, index(offset), delta);
      Reference.reachabilityFence(chunk);
    }
  }

  /**
   * Writes a word for the single writer, in no order with its other writes. That suits a structure
   * whose words do not depend on each other, and lets the compiler share checks between accesses.
   */
  public void putAlone(long offset, long value) {
    assertSeated();
    putPlain(offset, value);
  }

  /** Makes every update the work of whichever thread has a seat. */
  public void reserveFor(@Nullable WriterSeat writer) {
    seat = writer;
    for (Memory extent : whole.extents.memories()) {
      extent.reserveFor(writer);
    }
  }

  /** Returns the seat of the single writer, or null if any thread may write. */
  public @Nullable WriterSeat seat() {
    return seat;
  }

  private boolean compareAndSetAlone(long offset, long expected, long value) {
    ByteBuffer chunk = chunk(offset);
    int index = index(offset);
    boolean same = (long) WORDS.get(chunk, index) == expected;
    if (same) {
      putInOrder(chunk, index, value);
    }
    Reference.reachabilityFence(chunk);
    return same;
  }

  private void putInOrder(ByteBuffer chunk, int index, long value) {
    assertSeated();
    if (VOLATILE_STORES_ARE_CHEAP) {
      WORDS.setVolatile(chunk, index, value);
    } else {
      WORDS.setRelease(chunk, index, value);
    }
  }

  /** This is apart so that its callers stay small enough to be inlined where they are not hot. */
  private void assertSeated() {
    assert seat != null && seat.isFreeOrMine() : "a write beside the single writer must be atomic";
  }

  /** Copies bytes out. A word that is being written may tear. */
  public void getBytes(long offset, byte[] target, int start, int length) {
    if (!whole.isSplit) {
      chunk(offset).get(index(offset), target, start, length);
      return;
    }
    for (int done = 0, step; done < length; done += step) {
      step = Math.min(length - done, CHUNK_BYTES - index(offset + done));
      chunk(offset + done).get(index(offset + done), target, start + done, step);
    }
  }

  /** Receives the bytes of a range, a piece at a time. The array is reused. */
  public interface PieceConsumer<E extends Exception> {
    void accept(byte[] piece, int length) throws E;
  }

  /** Passes the bytes from one offset up to another to a consumer, in order. */
  public <E extends Exception> void forEachPiece(long from, long to, PieceConsumer<E> consumer)
      throws E {
    byte[] piece = new byte[(int) Math.min(PIECE_BYTES, to - from)];
    for (long offset = from; offset < to; offset += piece.length) {
      int length = (int) Math.min(piece.length, to - offset);
      getBytes(offset, piece, 0, length);
      consumer.accept(piece, length);
    }
  }

  /** Copies bytes into memory that nobody else can see yet. */
  public void putBytes(long offset, byte[] source, int start, int length) {
    if (!whole.isSplit) {
      chunk(offset).put(index(offset), source, start, length);
      return;
    }
    for (int done = 0, step; done < length; done += step) {
      step = Math.min(length - done, CHUNK_BYTES - index(offset + done));
      chunk(offset + done).put(index(offset + done), source, start + done, step);
    }
  }

  /** Copies words in ascending order, each whole, into memory that nobody else can see yet. */
  public void putWords(long offset, Memory source, long from, long bytes) {
    for (long at = 0; at < bytes; at += Long.BYTES) {
      putPlain(offset + at, source.getOpaque(from + at));
    }
  }

  /** Zeroes memory that nobody else can see yet. */
  public void clear() {
    clear(0, whole.size);
  }

  /** As {@link #clear()}, for a range. */
  public void clear(long offset, long bytes) {
    for (long at = 0; at < bytes; at += Long.BYTES) {
      putPlain(offset + at, 0);
    }
  }

  /** Faults in every page here and in the extents, for writing too unless they are read-only. */
  public void preTouch() {
    whole.extents.memories().forEach(Memory::preTouch);
    for (long offset = 0; offset < whole.size + PAGE_BYTES; offset += PAGE_BYTES) {
      long word = Math.min(offset, whole.size - Long.BYTES);
      long seen = getVolatile(word);
      while (!whole.readOnly && !compareAndSetAtomically(word, seen, seen)) {
        seen = getVolatile(word);
      }
    }
  }

  /** Makes the extents durable, and then this memory, which refers to them. */
  public void force() throws IOException {
    if (!whole.readOnly) {
      requireOpen();
      for (Memory extent : whole.extents.memories()) {
        extent.force();
      }
      whole.backing.force(whole.size);
    }
  }

  /** Returns the further memories of a sketch that grows, whose root this is. */
  public Extents extents() {
    return whole.extents;
  }

  public Backing backing() {
    return whole.backing;
  }

  public boolean isClosed() {
    return whole.closed.get();
  }

  public void requireOpen() {
    if (isClosed()) {
      throw closedError();
    }
    refresh();
  }

  public void close() {
    if (whole.closed.compareAndSet(false, true)) {
      only = null;
      onlyWords = null;
      whole.chunks = null;
      for (Memory extent : whole.extents.memories()) {
        extent.close();
      }
      whole.backing.release();
    }
  }

  private MappedByteBuffer chunk(long offset) {
    MappedByteBuffer chunk = only;
    if (chunk != null) {
      return chunk;
    }
    // Java 25 would not inline chunkIfSplit here, and so could not tell that it throws.
    if (whole.isSplit) {
      return oneOfMany(offset);
    }
    throw closedError();
  }

  /**
   * A closed memory throws here and not in {@link #oneOfMany}. One late call would otherwise make
   * the compiler keep that path, and its cost, in every access of the program.
   */
  private MappedByteBuffer chunkIfSplit(long offset) {
    if (whole.isSplit) {
      return oneOfMany(offset);
    }
    throw closedError();
  }

  private MappedByteBuffer oneOfMany(long offset) {
    MappedByteBuffer[] all = whole.chunks;
    if (all == null) {
      throw closedError();
    }
    return all[(int) (offset >>> CHUNK_SHIFT)];
  }

  private static int index(long offset) {
    return (int) offset & (CHUNK_BYTES - 1);
  }

  private static VarHandle watchedHandle() {
    try {
      return MethodHandles.lookup()
          .findVarHandle(Memory.class, "watchedChunk", MappedByteBuffer.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("no such field", e);
    }
  }

  private static IllegalStateException closedError() {
    return new IllegalStateException("the sketch is closed");
  }
}
