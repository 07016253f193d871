package io.shmsketch.frequency;

import java.util.List;

/**
 * A report of the most frequent keys.
 *
 * @param entries highest count first, each key once
 * @param total the total weight of all keys, listed or not
 * @param complete whether it is certain that no key is missing from {@code entries}
 */
public record TopKeys(List<KeyCount> entries, long total, boolean complete) {
  /** Copies the entries. */
  public TopKeys {
    entries = List.copyOf(entries);
  }
}
