package io.shmsketch.cardinality;

import static io.shmsketch.cardinality.DataSketchesBytes.ALPHA_FAMILY;
import static io.shmsketch.cardinality.DataSketchesBytes.COMPACT_FAMILY;
import static io.shmsketch.cardinality.DataSketchesBytes.COMPACT_FLAG;
import static io.shmsketch.cardinality.DataSketchesBytes.EMPTY_FLAG;
import static io.shmsketch.cardinality.DataSketchesBytes.LOG_TABLE_SIZE_OFFSET;
import static io.shmsketch.cardinality.DataSketchesBytes.PREAMBLE_SIZE_OFFSET;
import static io.shmsketch.cardinality.DataSketchesBytes.READ_ONLY_FLAG;
import static io.shmsketch.cardinality.DataSketchesBytes.UNION_FAMILY;
import static io.shmsketch.cardinality.DataSketchesBytes.VERSION_OFFSET;

import io.shmsketch.SketchFormatException;
import io.shmsketch.SpecMismatchException;
import io.shmsketch.internal.kernel.theta.Sample;
import io.shmsketch.internal.key.DataSketchesHashes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Reads and writes the bytes of a DataSketches Theta sketch. They are a preamble of one to four
 * words, which leaves out the fields that it does not need, and then hashes: as a list (compact),
 * as bit-packed differences (compressed), or as a hash table (updatable, or a union).
 */
final class DataSketchesTheta {
  private static final int VERSION = 3;
  private static final int COMPRESSED_VERSION = 4;
  private static final int ORDERED_FLAG = 16;
  private static final int SINGLE_ITEM_FLAG = 32;
  private static final int PREAMBLE_WORDS_MASK = 0x3F;

  private static final int SEED_HASH_OFFSET = 6;
  private static final int COUNT_OFFSET = 8;
  private static final int SAMPLING_RATE_OFFSET = 12;
  private static final int THETA_OFFSET = 16;
  private static final int UNION_THETA_OFFSET = 24;

  private static final int COMPRESSED_WIDTH_OFFSET = 3;
  private static final int COMPRESSED_COUNT_BYTES_OFFSET = 4;
  private static final int COMPRESSED_THETA_OFFSET = 8;

  private final DataSketchesBytes in;
  private final int preambleWords;

  private DataSketchesTheta(DataSketchesBytes in) {
    this.in = in;
    this.preambleWords = in.unsigned(PREAMBLE_SIZE_OFFSET) & PREAMBLE_WORDS_MASK;
  }

  static byte[] encode(Sample sample, long seed) {
    boolean exact = sample.theta() == Sample.ALL;
    int words = !exact ? 3 : sample.size() > 1 ? 2 : 1;
    int flags = READ_ONLY_FLAG | COMPACT_FLAG | ORDERED_FLAG;
    if (words == 1) {
      flags |= sample.size() == 0 ? EMPTY_FLAG : SINGLE_ITEM_FLAG;
    }
    byte[] bytes = new byte[(words + sample.size()) * Long.BYTES];
    ByteBuffer out = DataSketchesBytes.start(bytes, words, VERSION, COMPACT_FAMILY, flags);
    out.putChar(SEED_HASH_OFFSET, (char) DataSketchesHashes.ofSeed(seed));
    if (words > 1) {
      out.putInt(COUNT_OFFSET, sample.size()).putFloat(SAMPLING_RATE_OFFSET, 1);
    }
    if (!exact) {
      out.putLong(THETA_OFFSET, sample.theta());
    }
    for (int i = 0; i < sample.size(); i++) {
      out.putLong((words + i) * Long.BYTES, sample.hash(i));
    }
    return bytes;
  }

  static Sample decode(byte[] bytes, long seed) throws SketchFormatException {
    DataSketchesBytes in = new DataSketchesBytes(bytes, "Theta sketch");
    Sample sample = new DataSketchesTheta(in).read();
    int theirs = in.buffer().getChar(SEED_HASH_OFFSET);
    // Java's DataSketches writes no seed into an empty sketch.
    if (!sample.isOfEmptySet() && theirs != DataSketchesHashes.ofSeed(seed)) {
      throw new SpecMismatchException(
          "the DataSketches bytes were made with another seed than this sketch's, which is "
              + seed);
    }
    return sample;
  }

  private Sample read() throws SketchFormatException {
    int family = in.family(ALPHA_FAMILY, UNION_FAMILY);
    int version = in.unsigned(VERSION_OFFSET);
    if (family == COMPACT_FAMILY && version == COMPRESSED_VERSION) {
      return readCompressed();
    }
    in.require(
        version == VERSION, "its serial version is " + version + ", and only 3 and 4 are read");
    return family == COMPACT_FAMILY ? readCompact() : readTable(family == UNION_FAMILY);
  }

  private Sample readCompact() throws SketchFormatException {
    requirePreambleWords(1, 3);
    int count = in.hasFlag(EMPTY_FLAG) ? 0 : 1;
    if (preambleWords > 1) {
      count = in.buffer().getInt(COUNT_OFFSET);
    }
    long[] hashes = wordsAfterPreamble(Integer.toUnsignedLong(count));
    long theta = preambleWords == 3 ? theta(THETA_OFFSET) : Sample.ALL;
    return sampleOfList(hashes, theta, in.hasFlag(ORDERED_FLAG));
  }

  private Sample readCompressed() throws SketchFormatException {
    requirePreambleWords(1, 2);
    int width = in.unsigned(COMPRESSED_WIDTH_OFFSET);
    int countBytes = in.unsigned(COMPRESSED_COUNT_BYTES_OFFSET);
    in.require(
        width > 0 && width < Long.SIZE && countBytes <= Integer.BYTES,
        "the sizes of its compressed fields are impossible");
    int start = preambleWords * Long.BYTES + countBytes;
    in.requireAtLeast(start);
    long count = 0;
    for (int i = 1; i <= countBytes; i++) {
      count = count << Byte.SIZE | in.unsigned(start - i);
    }
    in.requireLength(start + (count * width + Byte.SIZE - 1) / Byte.SIZE);
    in.require(count <= in.length(), "its hashes are too close together to be real");
    long[] hashes = new long[(int) count];
    long bit = (long) start * Byte.SIZE;
    for (int i = 0; i < hashes.length; i++) {
      long difference = 0;
      for (long end = bit + width; bit < end; bit++) { // The most significant bit comes first.
        int next = (in.unsigned((int) (bit / Byte.SIZE)) >> (~bit & 7)) & 1;
        difference = difference << 1 | next;
      }
      hashes[i] = difference + (i == 0 ? 0 : hashes[i - 1]);
    }
    long theta = preambleWords == 2 ? theta(COMPRESSED_THETA_OFFSET) : Sample.ALL;
    return sampleOfList(hashes, theta, true);
  }

  /** A table has zeros for its empty slots, and may still hold hashes that are not below theta. */
  private Sample readTable(boolean isUnion) throws SketchFormatException {
    int words = isUnion ? 4 : 3;
    requirePreambleWords(words, words);
    long[] slots = wordsAfterPreamble(1L << Math.min(in.unsigned(LOG_TABLE_SIZE_OFFSET), 32));
    long[] hashes = Arrays.stream(slots).filter(hash -> hash != 0).toArray();
    in.require(
        hashes.length == in.buffer().getInt(COUNT_OFFSET),
        "its table does not have the number of hashes that its preamble says");
    in.require(Arrays.stream(hashes).allMatch(hash -> hash > 0), "a hash is negative");
    long theta = Math.min(theta(THETA_OFFSET), isUnion ? theta(UNION_THETA_OFFSET) : Sample.ALL);
    // The flag of a union describes only its table, which has no part in its own theta.
    boolean empty = in.hasFlag(EMPTY_FLAG) && hashes.length == 0 && !isUnion;
    return Sample.of(hashes, empty ? Sample.ALL : theta);
  }

  private Sample sampleOfList(long[] hashes, long theta, boolean ordered)
      throws SketchFormatException {
    boolean empty = in.hasFlag(EMPTY_FLAG);
    in.require(!empty || hashes.length == 0, "it is marked as empty, but has hashes");
    for (int i = 0; i < hashes.length; i++) {
      in.require(hashes[i] > 0 && hashes[i] < theta, "a hash is not between 0 and theta");
      in.require(!ordered || i == 0 || hashes[i] > hashes[i - 1], "its hashes are out of order");
    }
    Sample sample = Sample.of(hashes, empty ? Sample.ALL : theta);
    in.require(sample.size() == hashes.length, "it has a hash twice");
    return sample;
  }

  private void requirePreambleWords(int least, int most) throws SketchFormatException {
    in.require(
        preambleWords >= least && preambleWords <= most,
        "its preamble has the impossible length " + preambleWords);
    in.requireAtLeast(preambleWords * (long) Long.BYTES);
  }

  private long[] wordsAfterPreamble(long count) throws SketchFormatException {
    in.requireLength((preambleWords + count) * Long.BYTES);
    long[] words = new long[(int) count];
    in.buffer().asLongBuffer().get(preambleWords, words);
    return words;
  }

  private long theta(int offset) throws SketchFormatException {
    long theta = in.buffer().getLong(offset);
    in.require(theta > 0, "its theta is not positive");
    return theta;
  }
}
