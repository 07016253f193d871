package io.shmsketch.frequency;

import java.util.List;

/**
 * A report of the most frequent keys. A sketch lists its best guesses even when no key stands out,
 * so use {@link #certain} for the keys that are heavy in fact.
 *
 * @param entries the keys that are or may be heavy: highest estimate first, each key once
 * @param total the total weight of all keys, listed or not
 * @param complete whether it is certain that no key is missing from {@code entries}, as {@link
 *     TopKeysSketch#top} and {@link TopKeysSketch#heavyHitters} define that
 * @param threshold a key is heavy if its true count is above this
 * @param maxOmitted no key outside {@code entries} has a higher true count
 */
public record TopKeys(
    List<KeyCount> entries, long total, boolean complete, long threshold, long maxOmitted) {
  /** Copies the entries. */
  public TopKeys {
    entries = List.copyOf(entries);
  }

  /** Returns the entries that are surely heavy, since their lower bound is above the threshold. */
  public List<KeyCount> certain() {
    return entries.stream().filter(this::isCertain).toList();
  }

  /** Returns the other entries, whose estimates may be mostly the weight of other keys. */
  public List<KeyCount> uncertain() {
    return entries.stream().filter(entry -> !isCertain(entry)).toList();
  }

  private boolean isCertain(KeyCount entry) {
    return entry.lowerBound() > threshold;
  }
}
