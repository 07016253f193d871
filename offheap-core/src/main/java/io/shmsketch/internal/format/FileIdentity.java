package io.shmsketch.internal.format;

/**
 * The header fields by which a store relates a file to its replacements and snapshots. They are all
 * zero outside a store.
 *
 * @param creationId drawn when a sketch is created, and kept by its replacements and snapshots
 * @param fileId drawn for each file, and kept when the file is migrated or resized
 * @param snapshotMillis when the snapshot began that the file is, or was restored from; or 0
 */
public record FileIdentity(long creationId, long fileId, long snapshotMillis) {
  public static final FileIdentity NONE = new FileIdentity(0, 0, 0);
}
