package io.shmsketch.spark;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;

/** Maps the files of workspaces, each of which only one thread uses. */
final class ScratchFiles {
  private static final int ZEROS_BYTES = 1 << 18;

  private ScratchFiles() {}

  /**
   * Maps the start of a file, after writing zeros up to that size. Mapping alone would leave a
   * hole, and on a full disk a later store into it would fault instead of throwing.
   */
  static MappedByteBuffer map(FileChannel file, long size) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(ZEROS_BYTES);
    for (long end = file.size(); end < size; ) {
      end += file.write(zeros.clear().limit((int) Math.min(ZEROS_BYTES, size - end)), end);
    }
    return file.map(FileChannel.MapMode.READ_WRITE, 0, size);
  }
}
