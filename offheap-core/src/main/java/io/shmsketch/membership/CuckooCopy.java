package io.shmsketch.membership;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.memory.Lanes;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Copies a cuckoo table while it is written, missing no fingerprint that stays throughout.
 *
 * <p>Reading a segment in ascending order is a lookup of every fingerprint at once: low before
 * high. So it is right for those whose move counter did not change meanwhile. Each pass keeps
 * these, and the next pass is for the rest. They come from different moments and may contend for a
 * slot, so they enter the copy by an ordinary add.
 */
final class CuckooCopy {
  /** Deeper than a writer searches, so that what fitted the original fits the copy. */
  private static final int SEARCH_DEPTH = CuckooTable.SEARCH_DEPTH + 3;

  private static final int MAX_ATTEMPTS = 20;

  private final CuckooTable source;
  private final CuckooTable target;
  private final long[] words;
  private final long[] moves = new long[CuckooLayout.MOVE_COUNTERS];

  CuckooCopy(CuckooTable source, CuckooTable target) {
    this.source = source;
    this.target = target;
    this.words = new long[source.buckets()];
  }

  void run() {
    for (long segment = 0; segment < source.segments(); segment++) {
      for (int attempt = 1; !copySegment(source.segmentAt(segment)); attempt++) {
        if (attempt == MAX_ATTEMPTS) {
          throw new SketchFullException(
              "the cuckoo filter is too full to copy while it is written");
        }
      }
    }
  }

  private boolean copySegment(long segment) {
    BitSet pending = new BitSet();
    pending.set(0, moves.length);
    for (boolean first = true; !pending.isEmpty(); first = false) {
      BitSet steady = read(segment, pending);
      for (int bucket = 0; bucket < words.length; bucket++) {
        long kept = keep(words[bucket], steady);
        if (first) {
          target.memory().putPlain(CuckooTable.offset(segment, bucket), kept);
        } else if (kept != 0 && !addEach(segment, bucket, kept)) {
          return false;
        }
      }
      pending.andNot(steady);
    }
    return true;
  }

  /** Reads the segment, and returns those of the pending counters that held still. */
  private BitSet read(long segment, BitSet pending) {
    Arrays.setAll(moves, source::moves);
    for (int bucket = 0; bucket < words.length; bucket++) {
      words[bucket] = source.memory().getVolatile(CuckooTable.offset(segment, bucket));
    }
    BitSet steady = new BitSet();
    for (int counter = 0; counter < moves.length; counter++) {
      steady.set(counter, pending.get(counter) && source.moves(counter) == moves[counter]);
    }
    return steady;
  }

  private static long keep(long word, BitSet counters) {
    for (int lane = 0; lane < Lanes.COUNT; lane++) {
      if (!counters.get(CuckooTable.counterOf((int) Lanes.get(word, lane)))) {
        word = Lanes.with(word, lane, 0);
      }
    }
    return word;
  }

  private boolean addEach(long segment, int bucket, long word) {
    for (int lane = 0; lane < Lanes.COUNT; lane++) {
      int fingerprint = (int) Lanes.get(word, lane);
      if (fingerprint != 0 && !target.add(segment, bucket, fingerprint, SEARCH_DEPTH)) {
        return false;
      }
    }
    return true;
  }
}
