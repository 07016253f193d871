package io.shmsketch.cli.input.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.apache.commons.compress.archivers.ArchiveException;
import org.apache.commons.compress.archivers.ArchiveStreamFactory;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Names the formats that hold their text in some other form, such as archives. */
final class Containers {
  /** How many bytes tell every format. A tar archive needs the most. */
  static final int SIGNATURE_BYTES = 512;

  private static final String UNPACK = "; unpack it, or pipe its contents in";

  /** The signatures that Commons Compress does not know, or that deserve other advice. */
  private static final Map<String, String> OTHERS =
      Map.ofEntries(
          Map.entry("SHMSKTCH", "a sketch; the merge command adds one sketch to another"),
          Map.entry("PK\3\4", "a zip archive or a workbook; unpack it, or save it as CSV"),
          Map.entry("\u00d0\u00cf\u0011\u00e0", "an Excel workbook; save it as CSV"),
          Map.entry("PAR1\u0015", "a Parquet file; export it as CSV"),
          Map.entry("Rar!\u001a\7", "a rar archive" + UNPACK),
          Map.entry("LZIP\1", "compressed with lzip" + UNPACK),
          Map.entry("\u0089LZO\0", "compressed with lzop" + UNPACK),
          Map.entry("\2!L\u0018", "compressed with lz4" + UNPACK),
          Map.entry("P*M\u0018", "compressed with zstd" + UNPACK),
          Map.entry("\u001f\u001e", "compressed with pack" + UNPACK),
          Map.entry("\u001f\u00a0", "compressed with lzh" + UNPACK));

  private Containers() {}

  /** Fails if an input's first bytes, each given as a character, are those of such a format. */
  static void refuse(String start) throws IOException {
    for (Map.Entry<String, String> other : OTHERS.entrySet()) {
      if (start.startsWith(other.getKey())) {
        throw new IOException("it is " + other.getValue());
      }
    }
    InputStream bytes = new ByteArrayInputStream(start.getBytes(ISO_8859_1));
    String format;
    try {
      format = "an archive in the format " + ArchiveStreamFactory.detect(bytes);
    } catch (ArchiveException noArchive) {
      try {
        format = "compressed with " + CompressorStreamFactory.detect(bytes);
      } catch (CompressorException norCompressed) {
        return;
      }
    }
    throw new IOException("it is " + format + UNPACK);
  }
}
