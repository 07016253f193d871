package io.shmsketch.cli.input.source;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Reads gzip data with any number of members, and fails unless it ends where a member ends.
 *
 * <p>The JDK's stream can end early without a word, in two ways. It looks for another member only
 * if bytes are waiting, which in a pipe is a matter of luck. And it takes a member whose header is
 * cut off or damaged for the end of the data.
 */
final class Gzip extends GZIPInputStream {
  private static final int TRAILER_BYTES = 8;

  private final Source source;

  private Gzip(Source source) throws IOException {
    super(source, 1 << 16);
    this.source = source;
  }

  static Gzip open(InputStream compressed) throws IOException {
    try {
      return new Gzip(new Source(compressed));
    } catch (EOFException | ZipException e) {
      throw explain(e);
    }
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      int count = super.read(target, offset, length);
      if (count < 0 && inf.getRemaining() + source.notInflated != TRAILER_BYTES) {
        throw new ZipException("a member is followed by something that is not a whole member");
      }
      return count;
    } catch (EOFException | ZipException e) {
      throw explain(e);
    }
  }

  @Override
  protected void fill() throws IOException {
    super.fill();
    source.notInflated = 0;
  }

  @Override
  public int available() throws IOException {
    return inf.needsInput() || inf.finished() ? source.waiting() : 1;
  }

  private static IOException explain(IOException e) {
    String state = e instanceof EOFException ? "truncated" : "damaged: " + e.getMessage();
    return new IOException("the gzip data is " + state, e);
  }

  private static final class Source extends FilterInputStream {
    /** The bytes that were read, as headers and trailers, since the inflater last got any. */
    long notInflated;

    Source(InputStream in) {
      super(in);
    }

    @Override
    public int read() throws IOException {
      int value = in.read();
      notInflated += value < 0 ? 0 : 1;
      return value;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      int count = in.read(target, offset, length);
      notInflated += Math.max(0, count);
      return count;
    }

    /** Claims that a byte is waiting, so that the JDK always looks for another member. */
    @Override
    public int available() {
      return 1;
    }

    int waiting() throws IOException {
      return in.available();
    }
  }
}
