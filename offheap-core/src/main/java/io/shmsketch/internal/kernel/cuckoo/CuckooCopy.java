package io.shmsketch.internal.kernel.cuckoo;

import io.shmsketch.SketchFullException;
import io.shmsketch.internal.memory.Lanes;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Copies a {@link CuckooTable} while others write to it. A plain copy could miss a fingerprint that
 * moves from a bucket not yet read to one already read.
 *
 * <p>Reading a segment in ascending order amounts to a lookup of every fingerprint at once, since
 * it reads each low bucket before its high one. So the reading is right for the fingerprints whose
 * move counter did not change meanwhile. Each pass keeps these, and the next pass is for the rest.
 * Those come from a later moment and may contend for a slot, so they enter the copy by an ordinary
 * add.
 */
final class CuckooCopy {
  /** Deeper than a writer searches, so that what fitted the original fits the copy. */
  private static final int SEARCH_DEPTH = CuckooTable.SEARCH_DEPTH + 3;

  private static final int MAX_ATTEMPTS = 20;

  private final CuckooTable source;
  private final CuckooTable target;
  private final long[] words;
  private final long[] moves = new long[CuckooTable.MOVE_COUNTERS];

  CuckooCopy(CuckooTable source, CuckooTable target) {
    this.source = source;
    this.target = target;
    this.words = new long[source.buckets()];
  }

  void run() {
    for (long segment = 0; segment < source.segments(); segment++) {
      for (int attempt = 1;
          !copySegment(source.segmentAt(segment), target.segmentAt(segment));
          attempt++) {
        if (attempt == MAX_ATTEMPTS) {
          throw new SketchFullException(
              "the cuckoo filter is too full to copy while it is written");
        }
      }
    }
  }

  private boolean copySegment(long from, long to) {
    BitSet pending = new BitSet();
    pending.set(0, moves.length);
    for (boolean first = true; !pending.isEmpty(); first = false) {
      BitSet steady = read(from, pending);
      for (int bucket = 0; bucket < words.length; bucket++) {
        long kept = keep(words[bucket], steady);
        if (first) {
          target.memory().putPlain(CuckooTable.offset(to, bucket), kept);
        } else if (kept != 0 && !addEach(to, bucket, kept)) {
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
