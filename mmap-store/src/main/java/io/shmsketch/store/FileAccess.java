package io.shmsketch.store;

/** Who may use the files that a store creates. Everyone who can write a file is trusted. */
public enum FileAccess {
  /** Only their owner. */
  OWNER(0600, 0700),
  /** Their owner and their group. A new directory passes its group on to the files made in it. */
  GROUP(0660, 02770);

  final int fileMode;
  final int directoryMode;

  FileAccess(int fileMode, int directoryMode) {
    this.fileMode = fileMode;
    this.directoryMode = directoryMode;
  }
}
