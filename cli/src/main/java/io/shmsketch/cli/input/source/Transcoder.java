package io.shmsketch.cli.input.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/**
 * Delivers text in another encoding as UTF-8. An {@code InputStreamReader} drops the good text that
 * it has buffered when it meets a bad byte. This class delivers that text first, so that the lines
 * before the error are applied and the message names the right line.
 */
final class Transcoder extends InputStream {
  private final InputStream source;
  private final CharsetDecoder decoder;
  private final ByteBuffer raw = ByteBuffer.allocate(1 << 14).flip();
  private final CharBuffer chars = CharBuffer.allocate(2 * raw.capacity());
  private ByteBuffer ready = ByteBuffer.allocate(0);
  private CoderResult result = CoderResult.UNDERFLOW;
  private boolean ended;

  Transcoder(InputStream source, Charset charset) {
    this.source = source;
    this.decoder = charset.newDecoder();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    while (!ready.hasRemaining()) {
      if (result.isError()) {
        throw new IOException(
            "it is not valid " + decoder.charset() + "; name its encoding with --encoding");
      }
      if (ended) {
        return -1;
      }
      int count = source.read(raw.compact().array(), raw.position(), raw.remaining());
      ended = count < 0;
      result =
          decoder.decode(
              raw.position(raw.position() + Math.max(0, count)).flip(), chars.clear(), ended);
      ready = UTF_8.encode(chars.flip());
    }
    int count = Math.min(length, ready.remaining());
    ready.get(target, offset, count);
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int available() throws IOException {
    return ready.hasRemaining() ? ready.remaining() : source.available();
  }
}
