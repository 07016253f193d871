package io.shmsketch.cli.input.source;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.compress.compressors.z.ZCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code zcat} reads: any number of gzip members, or the data of {@code compress}.
 * Commons Compress decodes each member. They are joined here, because it refuses the zeros with
 * which a tape or a block device pads a file.
 */
final class Zcat extends InputStream {
  private static final int MAGIC = 0x1F;
  private static final int GZIP = 0x8B;
  private static final int COMPRESS = 0x9D;

  private final Source source;
  private @Nullable CompressorInputStream member;
  private long countBeforeRead;
  private @Nullable IOException damage;

  Zcat(InputStream compressed) {
    this.source = new Source(compressed);
  }

  /** Tells from an input's first bytes, each given as a character, whether this class reads it. */
  static boolean reads(String start) {
    return start.length() >= 2
        && start.charAt(0) == MAGIC
        && (start.charAt(1) == GZIP || start.charAt(1) == COMPRESS);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (damage == null) {
      try {
        member = member == null ? nextMember() : member;
        if (member == null) {
          return -1;
        }
        countBeforeRead = member.getBytesRead();
        int count = member.read(target, offset, length);
        if (count >= 0) {
          return count;
        }
        member = null;
      } catch (Pause e) {
        return decoded();
      } catch (IOException | IllegalArgumentException e) {
        String state = e instanceof EOFException ? "truncated" : "damaged: " + e.getMessage();
        damage = new IOException("the gzip data is " + state, e);
        if (decoded() > 0) {
          return decoded(); // As zcat does, deliver what came before the damage.
        }
      }
    }
    throw damage;
  }

  /** Returns how many bytes the current read has put into its target. */
  private int decoded() {
    return member == null ? 0 : (int) (member.getBytesRead() - countBeforeRead);
  }

  private @Nullable CompressorInputStream nextMember() throws IOException {
    int first;
    do {
      source.mark(2);
      first = source.read();
    } while (first == 0);
    if (first < 0) {
      return null;
    }
    int second = source.read();
    source.reset();
    return second == COMPRESS
        ? new ZCompressorInputStream(source)
        : new GzipCompressorInputStream(source);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int available() throws IOException {
    return source.available();
  }

  /** The input has nothing more for now. The decoder can go on from where this was thrown. */
  private static final class Pause extends IOException {
    private static final long serialVersionUID = 1;
  }

  /**
   * The gzip decoder asks for input until its target is full, but the writer of a pipe may be
   * waiting for the answers to the lines that it has flushed. So this ends a read that has decoded
   * something, where it would otherwise block.
   */
  private final class Source extends BufferedInputStream {
    Source(InputStream in) {
      super(in, 1 << 16);
    }

    @Override
    public synchronized int read(byte[] target, int offset, int length) throws IOException {
      if (member instanceof GzipCompressorInputStream && decoded() > 0 && available() == 0) {
        throw new Pause();
      }
      return super.read(target, offset, length);
    }
  }
}
