package io.shmsketch.internal.legacy;

import static io.shmsketch.internal.legacy.OldTable.padded;

import io.shmsketch.SketchSpec;
import io.shmsketch.internal.check.Checks;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.format.HeaderBytes;
import io.shmsketch.internal.key.Hashes;
import io.shmsketch.internal.key.KeyHasher;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.agrona.BitUtil;

/** Reads release 2's growing chains, which held a map's sketches and the overflow of a table. */
public final class OldChains {
  static final long RESERVED_OFFSET = 512;

  private static final int SEGMENTS_PER_LEVEL = 24;
  private static final int VALUE_OFFSET = 2 * Long.BYTES;
  private static final int WORD_BITS = 37;
  private static final long ADDRESS_MASK = (1L << 46) - 1;
  private static final long SET = 1L << 62;

  /** The sizes of the segments, which follow from these parameters alone. */
  public record Shape(long capacity, int maxKeyBytes, long valueBytes, long reservedBytes) {
    public Shape {
      Checks.inRange("the size of a value", valueBytes, 0, 1L << 30);
      Checks.inRange(
          "capacity", capacity, 1, SketchSpec.MAX_SIZE_IN_BYTES / (VALUE_OFFSET + valueBytes));
    }

    public long bodyBytes() {
      return segmentBytes(0) - HeaderBytes.BYTES;
    }

    private long recordBytes(int keyBytes) {
      return VALUE_OFFSET + valueBytes + padded(keyBytes);
    }

    private long typicalBytes() {
      return recordBytes(Math.min(maxKeyBytes, 24));
    }

    private long keys(int level) {
      return Math.max(capacity, 4096 / typicalBytes()) << (2 * level);
    }

    private long heads(int level) {
      return (valueBytes == Long.BYTES ? keys(0) * 7 / 4 : keys(0)) << (2 * level);
    }

    private long headsOffset(int level) {
      return level == 0 ? RESERVED_OFFSET + reservedBytes : 0;
    }

    private long segmentBytes(int segment) {
      int level = (segment + SEGMENTS_PER_LEVEL - 1) / SEGMENTS_PER_LEVEL;
      long heads = segment == firstSegmentOf(level) ? headsOffset(level) + heads(level) * 8 : 0;
      long records = segment == 0 ? keys(0) : (keys(level - 1) + 7) / 8;
      long bytes = heads + (records - 1) * typicalBytes() + recordBytes(maxKeyBytes);
      return BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
    }
  }

  /**
   * The newest record of a key.
   *
   * @param address is higher for a newer record
   * @param value where its value starts in the memory
   */
  @SuppressWarnings("ArrayRecordComponent") // it is only passed along, and never compared
  public record Found(byte[] key, long address, Memory memory, long value, long band) {}

  private final Shape shape;
  private final KeyHasher hasher;
  private final List<Extent> segments = new ArrayList<>();
  private final int level;

  public OldChains(Memory root, Shape shape, KeyHasher hasher) {
    this.shape = shape;
    this.hasher = hasher;
    for (long at = 0; at + shape.segmentBytes(segments.size()) <= Growth.length(root); ) {
      segments.add(Growth.extent(root, at, shape.segmentBytes(segments.size())));
      at = segments.get(segments.size() - 1).end();
    }
    this.level = (int) root.getVolatile(HeaderBytes.BYTES) & 0xFF;
    if (firstSegmentOf(level) >= segments.size()) {
      throw OldTable.damaged();
    }
  }

  public void forEach(Consumer<Found> action) {
    for (long index = 0; index < shape.heads(level); index++) {
      recordsOf(index).values().forEach(action);
    }
  }

  boolean contains(byte[] key) {
    long index = Hashes.reduce(hasher.hashStored(key), shape.heads(level));
    return recordsOf(index).containsKey(ByteBuffer.wrap(key));
  }

  /** A chain runs from the newest record, and shares its older ones with its neighbours. */
  private Map<ByteBuffer, Found> recordsOf(long index) {
    Map<ByteBuffer, Found> found = new HashMap<>();
    Set<Long> met = new HashSet<>();
    for (long address = head(level, index) & ADDRESS_MASK; address != 0; ) {
      long offset = (address & ((1L << WORD_BITS) - 1)) * Long.BYTES;
      Extent segment = segment(address >>> WORD_BITS, offset + shape.recordBytes(0));
      Memory memory = segment.memory();
      long at = segment.base() + offset;
      long link = memory.getPlain(at);
      byte[] key = new byte[(int) (link >>> 46) & 0x7FFF];
      segment(address >>> WORD_BITS, offset + shape.recordBytes(key.length));
      memory.getBytes(at + shape.recordBytes(0), key, 0, key.length);
      long hash = hasher.hashStored(key);
      if (!met.add(address) || key.length > shape.maxKeyBytes || hash != memory.getPlain(at + 8)) {
        throw OldTable.damaged();
      }
      if (Hashes.reduce(hash, shape.heads(level)) == index) {
        found.putIfAbsent(
            ByteBuffer.wrap(key),
            new Found(key, address, memory, at + VALUE_OFFSET, link >>> 61 & 3));
      }
      address = link & ADDRESS_MASK;
    }
    return found;
  }

  /** A head that is not set has its parent in the level below stand in for it. */
  private long head(int of, long index) {
    Extent segment = segments.get(firstSegmentOf(of));
    long head = segment.memory().getVolatile(segment.base() + shape.headsOffset(of) + index * 8);
    return of == 0 || (head & SET) != 0 ? head : head(of - 1, index >>> 2);
  }

  private Extent segment(long number, long leastBytes) {
    if (number >= segments.size() || leastBytes > segments.get((int) number).bytes()) {
      throw OldTable.damaged();
    }
    return segments.get((int) number);
  }

  private static int firstSegmentOf(int level) {
    return Math.max(0, (level - 1) * SEGMENTS_PER_LEVEL + 1);
  }
}
