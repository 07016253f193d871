package io.shmsketch.internal.format;

import io.shmsketch.internal.key.HashFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Identifies this run of the machine. Containers on one kernel agree on it. */
final class BootId {
  /** No boot has this id. */
  static final long FOREIGN = 1;

  static final long CURRENT = read();

  private BootId() {}

  private static long read() {
    String id;
    try {
      id = Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip();
    } catch (IOException notLinux) {
      id = ProcessHandle.of(1).flatMap(init -> init.info().startInstant()).toString();
    }
    return (HashFunction.XXH3_64.hasher(0).hash(id) & StatusWords.VALUE_MASK) | 2;
  }
}
