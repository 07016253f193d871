package io.shmsketch.membership;

import io.shmsketch.UpdateRefusedException;

/** A cuckoo filter already holds eight copies of the key. It may have room for other keys. */
public final class TooManyCopiesException extends UpdateRefusedException {
  private static final long serialVersionUID = 1;

  TooManyCopiesException() {
    super(
        "the cuckoo filter already holds 8 copies of this key; use a counting Bloom filter for more");
  }
}
