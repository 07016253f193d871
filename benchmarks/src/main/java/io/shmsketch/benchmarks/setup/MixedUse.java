package io.shmsketch.benchmarks.setup;

import io.shmsketch.Sketch;
import io.shmsketch.SketchSpec;
import io.shmsketch.cardinality.DistinctCounter;
import io.shmsketch.crash.Samples;
import io.shmsketch.frequency.FrequencySketch;
import io.shmsketch.membership.BloomFilter;
import io.shmsketch.membership.DedupFilter;
import io.shmsketch.membership.MembershipFilter;
import io.shmsketch.membership.RemovableFilter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Uses the whole library before something is timed. The JVM compiles a method for the callers and
 * types that it has seen, so code that structures share is at its fastest in a program that uses
 * only one of them. This takes that advantage away.
 */
public final class MixedUse {
  private MixedUse() {}

  /**
   * Uses every structure, several shapes, mapped and direct memory, and each type of key, by turns.
   */
  public static void exercise() throws IOException {
    List<Sketch> sketches = new ArrayList<>();
    for (SketchSpec<?> spec : Samples.specs()) {
      sketches.add(Scratch.mapped(spec));
    }
    sketches.add(BloomFilter.spec(Samples.CAPACITY, 1e-3).allocateDirect());
    sketches.add(BloomFilter.spec(Samples.CAPACITY, 1e-9).withSeed(1).allocateDirect());
    ByteBuffer buffer = ByteBuffer.allocateDirect(Long.BYTES);
    DirectBuffer agrona = new UnsafeBuffer(buffer);
    byte[] array = new byte[Long.BYTES];
    boolean[] answers = new boolean[16];
    // Each turn adds two keys, and no filter may fill up.
    for (int key = 0; key < Samples.CAPACITY / 2 - answers.length; key++) {
      buffer.putShort(0, (short) key);
      for (Sketch sketch : sketches) {
        if (key % answers.length == 0) {
          long[] keys = LongStream.range(key, key + answers.length).toArray();
          Samples.add(sketch, key, key + answers.length);
          if (sketch instanceof MembershipFilter filter) {
            filter.mightContainEach(keys, answers);
          }
        }
        if (sketch instanceof MembershipFilter filter) {
          answers[0] =
              filter.mightContain(key)
                  ^ filter.mightContain("key " + key)
                  ^ filter.mightContain(array)
                  ^ filter.mightContain(buffer)
                  ^ filter.mightContain(agrona);
        }
        if (sketch instanceof DedupFilter filter) {
          filter.add(-key);
        } else if (sketch instanceof RemovableFilter filter) {
          filter.add(-key);
          filter.remove(-key);
        } else if (sketch instanceof FrequencySketch counts) {
          counts.add(key);
          counts.add(buffer, counts.estimate(key) & 1);
        } else if (sketch instanceof DistinctCounter distinct) {
          distinct.add(key);
          distinct.add(agrona);
        }
      }
    }
  }
}
