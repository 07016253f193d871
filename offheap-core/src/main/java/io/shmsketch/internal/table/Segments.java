package io.shmsketch.internal.table;

import io.shmsketch.SketchDamagedException;
import io.shmsketch.SketchSpec;
import io.shmsketch.internal.format.Growth;
import io.shmsketch.internal.memory.Extent;
import io.shmsketch.internal.memory.Memory;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.BitUtil;

/**
 * The ranges that a table has added after its root. Each word of the <em>directory</em> gives the
 * kind and the end of one segment. To add one:
 *
 * <ol>
 *   <li>Set the first empty word by CAS, so that racers agree on what comes next.
 *   <li>Have {@link Growth} add the zeros. The segment exists once the sketch's length covers it.
 * </ol>
 *
 * After a kill or a full disk between the steps, whoever next wants a segment does step 2. Zeros
 * are the empty state of every kind, so there is no third step.
 */
public final class Segments {
  /** What a segment holds. */
  public enum Kind {
    /** Space for {@link Blocks}. */
    SPANS,
    /** The next level of {@link Heads}. */
    HEADS,
    /** Bytes that the table leaves to its owner. */
    OWNER
  }

  /** One segment, and where it is in this process. */
  public record Segment(Kind kind, Extent extent) {}

  /** The order is part of the file format. */
  private static final List<Kind> KINDS = List.of(Kind.SPANS, Kind.HEADS, Kind.OWNER);

  private static final int KIND_SHIFT = 56;
  private static final long END_MASK = (1L << KIND_SHIFT) - 1;

  /** A table doubles until its steps are this large, since each step costs a mapping. */
  private static final long SMALL_STEP_BYTES = 1 << 18;

  /** Other segments leave enough of the size limit to have a head for each so many of its bytes. */
  private static final long BYTES_PER_HEAD = 1024;

  private final Memory root;
  private final long directory;
  private final int words;
  private final long rootBytes;
  private final long firstHeads;
  private final long sizeLimit;
  private final AtomicReference<List<Segment>> known = new AtomicReference<>(List.of());

  Segments(Memory root, long body, TableShape shape, long sizeLimit) {
    this.root = root;
    this.directory = body + TableShape.DIRECTORY_OFFSET;
    this.words = shape.grows() ? TableShape.DIRECTORY_WORDS : 0;
    this.rootBytes = shape.rootBytes();
    this.firstHeads = shape.buckets();
    this.sizeLimit = shape.grows() && root.backing().canGrow() ? sizeLimit : rootBytes;
  }

  /** Returns every segment, and maps those that are new here. It is the same list if none is. */
  public List<Segment> all() {
    while (true) {
      List<Segment> mapped = Objects.requireNonNull(known.get());
      long word = word(mapped.size());
      if (word == 0 || (word & END_MASK) > Growth.length(root)) {
        return mapped;
      }
      long start = endOf(mapped);
      List<Segment> more = new ArrayList<>(mapped);
      more.add(new Segment(kindOf(word), Growth.extent(root, start, bytesOf(word, start))));
      known.compareAndSet(mapped, List.copyOf(more));
    }
  }

  /** Returns the size of the step by which a table with these segments should grow. */
  public long step(List<Segment> seen) {
    long length = endOf(seen);
    if (roomAfter(seen, false) < Blocks.SPAN_BYTES) { // Only a copy grows now, and by little.
      return length / 32;
    }
    return Math.max(length / 8, Math.min(length, SMALL_STEP_BYTES));
  }

  /** Returns the most that a segment after these may have, unless it is of heads. */
  public long roomAfter(List<Segment> seen, boolean ignoreLimit) {
    return ignoreLimit && words > 0
        ? roomUpTo(SketchSpec.MAX_SIZE_IN_BYTES, seen)
        : roomUpTo(sizeLimit - keptForHeads(seen), seen);
  }

  /** Returns the most that a segment of a kind may have, within the size limit. */
  long roomFor(Kind kind, List<Segment> seen) {
    return kind == Kind.HEADS ? roomUpTo(sizeLimit, seen) : roomAfter(seen, false);
  }

  private long roomUpTo(long limit, List<Segment> seen) {
    return seen.size() == words ? 0 : Math.max(0, limit - endOf(seen)) & -BitUtil.CACHE_LINE_LENGTH;
  }

  /**
   * A few long values need few buckets. If they took all the space and then gave way to short ones,
   * those would be in buckets of any length.
   */
  private long keptForHeads(List<Segment> seen) {
    long heads = firstHeads;
    for (int i = 0; i < seen.size(); i++) { // An iterator would be garbage.
      heads <<= seen.get(i).kind == Kind.HEADS ? 1 : 0;
    }
    long bytes = 0;
    for (; heads > 0 && heads < sizeLimit / BYTES_PER_HEAD; heads *= 2) {
      bytes += BitUtil.align(2 * heads * Long.BYTES, BitUtil.CACHE_LINE_LENGTH);
    }
    return bytes;
  }

  /**
   * Makes sure that a segment follows those that the caller has seen. It is the one that is asked
   * for unless a racer came first, so the caller looks again.
   *
   * @param bytes at most what the size limit leaves
   * @throws UncheckedIOException if there is no space for it
   */
  public Extent add(List<Segment> seen, Kind kind, long bytes) {
    long start = endOf(seen);
    long end = start + BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
    root.compareAndSetAtomically(
        offsetOf(seen.size()), 0, (long) KINDS.indexOf(kind) << KIND_SHIFT | end);
    return Growth.extend(root, start, bytesOf(word(seen.size()), start));
  }

  /** Returns whether a segment has been asked for, and its bytes have not been added yet. */
  public boolean isUnfinished() {
    return word(all().size()) != 0;
  }

  public long sizeLimit() {
    return sizeLimit;
  }

  /** Checks what {@link #all} does not: the words after the last segment. */
  void verify() {
    int count = words;
    while (count > 0 && word(count - 1) == 0) {
      count--;
    }
    List<Segment> mapped = all();
    if (count > mapped.size() + 1) {
      throw damaged();
    }
    if (count > mapped.size()) {
      kindOf(word(mapped.size()));
      bytesOf(word(mapped.size()), endOf(mapped));
    }
  }

  private long word(int index) {
    return index == words ? 0 : root.getVolatile(offsetOf(index));
  }

  private long offsetOf(int index) {
    return directory + (long) index * Long.BYTES;
  }

  private long endOf(List<Segment> segments) {
    return segments.isEmpty() ? rootBytes : segments.get(segments.size() - 1).extent().end();
  }

  private static Kind kindOf(long word) {
    if (word >>> KIND_SHIFT >= KINDS.size()) {
      throw damaged();
    }
    return KINDS.get((int) (word >>> KIND_SHIFT));
  }

  private static long bytesOf(long word, long start) {
    long end = word & END_MASK;
    if (end <= start
        || end > SketchSpec.MAX_SIZE_IN_BYTES
        || end % BitUtil.CACHE_LINE_LENGTH != 0) {
      throw damaged();
    }
    return end - start;
  }

  private static SketchDamagedException damaged() {
    return new SketchDamagedException("an impossible segment in its directory");
  }
}
